"""The steps that find the 23 persuasion techniques in a text, each with its quote."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from ...models.form import Form, prose
from ...readers.text.passages import parts
from ...readers.text.quotes import place_quotes
from ...schemas.check import Finding, SpansResult
from ...schemas.options.base import ClassifyOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.state.base import Json, State
from ...schemas.taxonomy import name_key
from ..core.steps import Run, parts_of, step
from .overlaps import merge_findings
from .strategies import PERSUASION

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


@step(over=lambda state, _: parts(state["request"]["text"], PART_CHARACTERS))
def detect_persuasion(state: State, run: Run[ClassifyOptions]) -> Json:
    start, end = run.branch
    form = Form(before=Quotes)
    text = state["request"]["text"][start:end]
    question = run.prompt("persuasion/spans", state, text=text, reply_format=form.outline())
    messages = run.continued(state, question)
    answer = run.ask(messages, form, length=_MOST_IN_A_PART * _TOKENS_A_FINDING)
    return {
        "span": run.branch,
        "status": answer.status,
        "named": answer.fields.get("findings", []),
        "conversation": [*messages, {"role": "assistant", "content": answer.text}],
    }


@step()
def locate_quotes(state: State, run: Run[ClassifyOptions]) -> Json:
    text, answers = state["request"]["text"], parts_of(state, detect_persuasion)
    findings = merge_findings(text, (f for part in answers for f in _located(text, part, run)))
    failed = [part for part in answers if part["status"] != "ok"]
    for part in failed:
        start, end = part["span"]
        run.caveats.append(f"No answer on characters {start} to {end}: it was {part['status']}.")
    # One finding is enough for a yes. A no needs every part, and no claim that came to nothing.
    if not findings and (failed or any(part["named"] for part in answers)):
        return {"outcome": {"status": failed[0]["status"] if failed else "unparsed"}}
    reasons = " ".join(finding.explanation for finding in findings[:2])
    outcome = {
        "status": "ok",
        "label": "persuasion" if findings else "no_persuasion",
        "findings": [finding.model_dump() for finding in findings],
        "strategies": strategies_in(findings, complete=not failed),
        "explanation": (reasons or "No technique was found.") if run.options.explain else None,
    }
    # The certainty query follows on from the part that decided the label.
    deciding = max(answers, key=lambda part: len(part["named"]))
    return {"outcome": outcome, "conversation": deciding["conversation"]}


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


def _located(text: str, part: Json, run: Run[Any]) -> Iterable[Finding]:
    offset, end = part["span"]
    named = part["named"]
    if len(named) >= _MOST_IN_A_PART:
        run.caveats.append(
            f"The model lists at most {_MOST_IN_A_PART} persuasion techniques in "
            f"{PART_CHARACTERS:,} characters. It reached that number, so there may be more."
        )
    quotes = [(name_key(each["technique"]), each["quote"]) for each in named]
    placed = place_quotes(text[offset:end], quotes)
    for each, (name, _), places in zip(named, quotes, placed, strict=True):
        if not (places and (technique := _BY_NAME.get(name))):
            fault = "named an unknown technique" if places else "quoted words that aren't there"
            run.caveats.append(f"A persuasion finding was left out: the model {fault}.")
            continue
        for start, stop in ((offset + start, offset + stop) for start, stop in places):
            yield Finding(
                kind="persuasion",
                label=technique.id,
                name=technique.name,
                quote=text[start:stop],
                start=start,
                end=stop,
                explanation=each["explanation"] or technique.definition,
            )
