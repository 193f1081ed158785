"""The first and last step of a classifying graph."""

from typing import Any

from pydantic import ValidationError

from ...schemas.errors import invalid
from ...schemas.results import Usage
from ...schemas.state.base import Json, State
from .steps import Run, step


@step()
def prepare(state: Json, run: Run[Any]) -> Json:
    """Validate the input, and clear what an earlier call on this thread left."""
    task = run.task
    try:
        request = task.input.model_validate(state).model_dump(mode="json")
    except ValidationError as error:
        raise invalid("input", error) from None
    cleared = dict.fromkeys([*task.result.model_fields, *State.__annotations__])
    return cleared | {"request": request, "conversation": []}


@step()
def finish(state: State, run: Run[Any]) -> Json:
    rounds = state["rounds"]
    known = {
        "scheme": run.scheme,
        "model": ", ".join(dict.fromkeys(each["model"] for each in rounds)) or None,
        "warnings": list(dict.fromkeys([*state["caveats"], *run.task.caveats(run.options)])),
        "usage": Usage.total(Usage(**each["usage"]) for each in rounds),
        "transcript": rounds if getattr(run.options, "transcript", False) else None,
    }
    result = run.task.result.model_validate(state["request"] | known | state["outcome"])
    return result.model_dump(mode="json")
