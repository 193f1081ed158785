"""The verdicts in which the model names a stored pattern before its label."""

import re
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, create_model

from ...models.form import prose
from ...retrieval.store.records import wording
from ...schemas.options.store import LearnedOptions, PatternMatchOptions
from ...schemas.state.base import Json
from ...schemas.taxonomy import NO_FALLACY
from ..core.conversation import ask_form, label_form
from ..core.run import Run
from ..core.steps import step
from ..retrieval.learned import PatternsState, numbered
from .task import FALLACY

_NONE = "none"


class MatchState(PatternsState):
    pattern: str | None
    ranking: list[str] | None
    # Only `multistep` asks for it.
    logical_form: str | None


@step(FALLACY, needs=("patterns",))
def match_pattern(state: MatchState, run: Run[PatternMatchOptions]) -> Json:
    return _matched(state, run, "retrieval/pattern_match", run.options.top_k, with_form=False)


@step(FALLACY, needs=("patterns",))
def multistep(state: MatchState, run: Run[LearnedOptions]) -> Json:
    return _matched(state, run, "retrieval/multistep", 1, with_form=True)


def _matched(
    state: MatchState, run: Run[LearnedOptions], prompt: str, top: int, with_form: bool
) -> Json:
    patterns = numbered(state["patterns"], run.options.taxonomy)
    numbers = [pattern["number"] for pattern in patterns]
    numbers += [_NONE] if run.options.taxonomy.allows_no_fallacy else []
    form = label_form(run, before=_fields(tuple(numbers), top, with_form))
    update, answer = ask_form(state, run, prompt, form)
    if answer.status != "ok":
        return update
    given = answer.fields.get("patterns") or [answer.fields.get("pattern")]
    named = [found for name in given[:top] if (found := _pattern_named(name, patterns))]
    backing = next((pattern for pattern in named if pattern["label"] == answer.label), None)
    if backing is None and answer.label != NO_FALLACY:
        fault = f"a pattern of {named[0]['label']}" if named else "no stored pattern"
        run.warn(f"The model named {fault}, so no pattern backs its label.")
    ranking = dict.fromkeys([answer.label, *(pattern["label"] for pattern in named)])
    return update | {
        "pattern": backing["text"] if backing and backing["stored"] else None,
        "ranking": list(ranking)[:top],
        "logical_form": answer.fields.get("logical_form"),
    }


def _pattern_named(name: object, patterns: list[Json]) -> Json | None:
    """The pattern with this number, or with these very words."""
    number = re.match(r"\W*(?:p|pattern )?(\d+)\b", str(name), re.I)
    for pattern in patterns:
        if wording(pattern["text"]) == wording(str(name)):
            return pattern
    return next((p for p in patterns if number and p["number"] == f"P{number[1]}"), None)


@lru_cache(maxsize=64)
def _fields(numbers: tuple[str, ...], top: int, with_form: bool) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    if with_form:
        fields["logical_form"] = (str | None, prose("the form, with placeholders", 240))
    number: Json = {"type": "string", "enum": list(numbers), "description": "a pattern's number"}
    if top == 1:
        fields["pattern"] = (str | int | None, Field(default=None, json_schema_extra=number))
    else:
        listed: Json = {"items": number, "minItems": top, "maxItems": top}
        fields["patterns"] = (list[str | int] | None, Field(default=None, json_schema_extra=listed))
    return create_model("Matched", **fields)
