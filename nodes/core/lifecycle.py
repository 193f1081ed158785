"""The first and the last step of a graph."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from ...schemas.errors import InputError, invalid, unknown
from ...schemas.results import Round, Usage
from ...schemas.state.base import Json
from .run import Run
from .steps import StepSpec
from .task import Task


def prepare(
    state: Mapping[str, Any],
    run: Run[Any],
    task: Task,
    fields: Collection[str],
    steps: Sequence[StepSpec],
) -> Json:
    """Validate the input, and clear what an earlier call on this thread left.

    Routers can't see the options, so the steps that those turn off are listed in `skip`.
    """
    given = {key: state[key] for key in task.input.model_fields if state.get(key) is not None}
    try:
        inputs = task.input.model_validate(given).model_dump(mode="json")
    except ValidationError as error:
        raise invalid("input", error) from None
    cleared = {key: None for key in fields if state.get(key) not in (None, [])}
    skip = [each.name for each in steps if each.enabled and not each.enabled(run)]
    return cleared | inputs | {"skip": skip}


def finish(state: Mapping[str, Any], run: Run[Any], task: Task, scheme: str) -> Json:
    """The result, from the fields of the state that have its keys."""
    known = {key: state[key] for key in task.result.model_fields if state.get(key) is not None}
    try:
        rounds = [Round.model_validate(each) for each in state["rounds"]]
        known |= _for_the_label(state) | {
            "scheme": scheme,
            "model": known.get("model") or ", ".join({each.model: 0 for each in rounds}) or None,
            "warnings": list(dict.fromkeys([*state["warnings"], *task.warnings(run.options)])),
            "usage": Usage.total(each.usage for each in rounds),
            "transcript": rounds if getattr(run.options, "transcript", False) else None,
        }
        result = task.result.model_validate(known).model_dump(mode="json")
    except ValidationError as error:
        raise invalid("state", error) from None
    labels = [choice.id for choice in task.choices(run.options)]
    if labels and result.get("label") not in (None, *labels):
        raise unknown("label", result["label"], labels)
    for key in ("findings", "claims"):
        if any(state["text"][e["start"] : e["end"]] != e["quote"] for e in result.get(key, ())):
            raise InputError(f"Invalid state: {key}: a quote is not at its place in the text.")
    return result | {"rounds": [each.model_dump(mode="json") for each in rounds]}


def _for_the_label(state: Mapping[str, Any]) -> Json:
    """After an edit of the label, the confidence of the earlier one must not pass for its own."""
    label, confidence, shares = map(state.get, ("label", "confidence", "probabilities"))
    if state.get("confidence_source") == "stated":
        stale, own = state.get("reply_label") not in (None, label), None
    else:
        stale, own = confidence in (shares or {}).values(), (shares or {}).get(label)
    if not stale:
        return {}
    return {"confidence": own} | ({"confidence_source": None} if own is None else {})
