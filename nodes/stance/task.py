"""The stance task."""

from collections.abc import Collection
from dataclasses import replace

from ...models.form import Choice
from ...schemas.inputs import StanceInput
from ...schemas.options.base import StanceOptions
from ...schemas.results import StanceResult
from ...schemas.state.base import Json
from ...schemas.state.tasks import StanceState
from ..core.conversation import certainty_step
from ..core.task import Task

_WORDS = (
    Choice("for", "For", ("F", "pro", "support", "supports", "in favour", "in favor", "argues for",
                          "argument for")),
    Choice("against", "Against", ("A", "con", "oppose", "opposes", "argues against",
                                  "argument against", "is against")),
    Choice("no_argument", "No argument", ("N", "none", "neither", "neutral", "not an argument")),
)  # fmt: skip
_LETTERS = tuple(replace(choice, answer=choice.answer[0]) for choice in _WORDS)


def choices_for(options: StanceOptions, prompt: str = "p1") -> tuple[Choice, ...]:
    choices = _LETTERS if prompt in ("p2", "p4") else _WORDS
    return choices if options.allow_no_argument else choices[:2]


def _made_of(state: Json, edited: Collection[str]) -> list[str]:
    """A thesis that the model wrote is about the topic as it was. One that was given stays."""
    replies = [each["reply"] for each in state.get("rounds", ()) if each["step"] == "write_thesis"]
    is_written = any((state.get("thesis") or "") in reply for reply in replies)
    return ["thesis"] if is_written and "topic" in edited else []


STANCE = Task(
    name="stance",
    input=StanceInput,
    result=StanceResult,
    state=StanceState,
    options=StanceOptions,
    choices=choices_for,
    made_of=_made_of,
)

query_certainty = certainty_step(STANCE)
