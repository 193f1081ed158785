"""The steps that find the 23 persuasion techniques in a text, each with its quote."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, Field, ValidationError, field_validator
from typing_extensions import TypedDict

from ...models.form import Form, prose
from ...readers.text.passages import parts
from ...readers.text.quotes import place_quotes
from ...schemas.check import Finding, SpansResult
from ...schemas.options.base import ClassifyOptions
from ...schemas.outputs import FindingDict
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import Status
from ...schemas.state.base import Json
from ...schemas.state.reducers import merge_by
from ...schemas.state.tasks import PersuasionState
from ...schemas.taxonomy import name_key
from ..core.conversation import reply_turn
from ..core.run import Run
from ..core.steps import step
from .overlaps import merge_findings
from .task import PERSUASION

SPANS = replace(PERSUASION, result=SpansResult)
TECHNIQUES = {each.id: each for strategy in STRATEGIES for each in strategy.techniques}
# About 800 words. Asked about more at once, models overlook much of it.
PART_CHARACTERS = 5000

_MOST_IN_A_PART = 10
_TOKENS_A_FINDING = 130
_BY_NAME = {name_key(name): t for t in TECHNIQUES.values() for name in (t.id, t.name)}


class Quoted(BaseModel):
    quote: str = Field(
        description="the few words that show it, copied exactly",
        json_schema_extra={"maxLength": 240},
    )
    # Any name is read, so that one unknown technique doesn't cost the other findings.
    technique: str = Field(json_schema_extra={"enum": [t.name for t in TECHNIQUES.values()]})
    explanation: str | None = prose("why, in under 12 words", 160)


class Quotes(BaseModel):
    findings: list[Quoted] = Field(json_schema_extra={"maxItems": _MOST_IN_A_PART})

    @field_validator("findings", mode="before")
    @classmethod
    def _readable(cls, items: Any) -> Any:
        """One bad item doesn't cost the others. Nothing but bad ones is no answer."""
        kept: list[Quoted] = []
        for item in items if isinstance(items, list) else ():
            with suppress(ValidationError):
                kept.append(Quoted.model_validate(item))
        return kept or items


class QuoteDict(TypedDict):
    quote: str
    technique: str
    explanation: NotRequired[str | None]


class PartAnswer(TypedDict):
    """What the model said of one part of the text. Its quotes have not been looked up yet."""

    start: int
    end: int
    status: Status
    quotes: list[QuoteDict]
    reply: str


class SpansState(PersuasionState):
    parts: Annotated[list[PartAnswer], merge_by("start")]
    findings: list[FindingDict] | None


_FORM = Form(before=Quotes)


def _yet_to_read(state: SpansState) -> list[Json]:
    done = {part["start"] for part in state["parts"] or ()}
    spans = parts(state["text"], PART_CHARACTERS)
    return [{"spans": [span]} for span in spans if span[0] not in done]


@step(SPANS, over=_yet_to_read)
def detect_persuasion(state: SpansState, run: Run[ClassifyOptions]) -> Json:
    """The part of this branch, or outside a fan-out all of them."""
    answers: list[PartAnswer] = []
    for start, end in state.get("spans") or parts(state["text"], PART_CHARACTERS):
        question = run.question("persuasion/spans", state, **_variables(state, start, end))
        answer = run.ask(question, _FORM, length=_MOST_IN_A_PART * _TOKENS_A_FINDING)
        quotes = answer.fields.get("findings", [])
        answers.append(
            PartAnswer(start=start, end=end, status=answer.status, quotes=quotes, reply=answer.text)
        )
    return {"parts": answers}


def _variables(state: SpansState, start: int, end: int) -> Json:
    return {"text": state["text"][start:end], "reply_format": _FORM.outline()}


@step(SPANS, needs=("parts",))
def locate_quotes(state: SpansState, run: Run[ClassifyOptions]) -> Json:
    text, answers = state["text"], state["parts"]
    findings = merge_findings(text, (f for part in answers for f in _located(text, part, run)))
    failed = [part for part in answers if part["status"] != "ok"]
    for part in failed:
        start, end = part["start"], part["end"]
        run.warn(f"No answer on characters {start} to {end}: it was {part['status']}.")
    # One finding is enough for a yes. A no needs every part, and no claim that came to nothing.
    if not findings and (failed or any(part["quotes"] for part in answers)):
        return {"status": failed[0]["status"] if failed else "unparsed"}
    reasons = " ".join(finding.explanation for finding in findings[:2])
    label = "persuasion" if findings else "no_persuasion"
    # The certainty query follows on from the part that decided the label.
    deciding = max(answers, key=lambda part: len(part["quotes"]))
    asked = _variables(state, deciding["start"], deciding["end"])
    return {
        "status": "ok",
        "label": label,
        "findings": [finding.model_dump() for finding in findings],
        "strategies": strategies_in(findings, complete=not failed),
        "explanation": (reasons or "No technique was found.") if run.options.explain else None,
        "reply": deciding["reply"],
        "reply_label": label,
        "turns": [reply_turn("persuasion/spans", **asked)],
    }


def strategies_in(findings: Sequence[Finding], *, complete: bool = True) -> list[Json]:
    """The six strategies, each with the first two of its findings as its reason."""
    strategies: list[Json] = []
    for strategy in STRATEGIES:
        ids = {technique.id for technique in strategy.techniques}
        shown = [f"{f.name}: “{f.quote}”" for f in findings if f.label in ids]
        present = bool(shown) if shown or complete else None
        reason = "; ".join(shown[:2]) or None
        strategies.append({"strategy": strategy.id, "present": present, "explanation": reason})
    return strategies


def _located(text: str, part: PartAnswer, run: Run[Any]) -> Iterable[Finding]:
    offset, end = part["start"], part["end"]
    named = part["quotes"]
    if len(named) >= _MOST_IN_A_PART:
        run.warn(
            f"The model lists at most {_MOST_IN_A_PART} persuasion techniques in "
            f"{PART_CHARACTERS:,} characters. It reached that number, so there may be more."
        )
    quotes = [(name_key(each["technique"]), each["quote"]) for each in named]
    placed = place_quotes(text[offset:end], quotes)
    for each, (name, _), places in zip(named, quotes, placed, strict=True):
        if not (places and (technique := _BY_NAME.get(name))):
            fault = "named an unknown technique" if places else "quoted words that aren't there"
            run.warn(f"A persuasion finding was left out: the model {fault}.")
            continue
        for start, stop in ((offset + start, offset + stop) for start, stop in places):
            yield Finding(
                kind="persuasion",
                label=technique.id,
                name=technique.name,
                quote=text[start:stop],
                start=start,
                end=stop,
                explanation=each.get("explanation") or technique.definition,
            )
