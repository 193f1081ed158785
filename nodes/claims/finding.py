"""The steps of `claims`: the statements of a text that are worth checking."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, Field

from ...classifiers.encoder import load_encoder
from ...classifiers.scanning.sentences import split
from ...classifiers.scanning.wording import readable
from ...models.form import Form
from ...models.model import Answer
from ...readers.text.language import language_warning
from ...readers.text.passages import Span, parts, surroundings, whole_sentences
from ...readers.text.quotes import find_quote
from ...schemas.claims import (
    CLAIMS_WEIGHTS,
    MAX_CLAIM_CHARACTERS,
    ClaimsInput,
    ClaimsOptions,
    ClaimsResult,
)
from ...schemas.outputs import ClaimDict
from ...schemas.results import WHY_NO_LABEL, Status
from ...schemas.state.base import Json, State
from ..core.parallel import in_parallel
from ..core.run import Run
from ..core.steps import step
from ..core.task import Task
from .details import what_was_added
from .engine import asks_model

_PART_CHARACTERS = 2500
_CONTEXT_CHARACTERS = 600
_MOST_IN_A_PART = 30
_TOKENS_A_CLAIM = 100
_LEAST_WORDS = 3

_QUESTION = re.compile(r"\?[\W_]*$")
# The future in a main clause. "The law of 2019 says that prices will rise" can be checked today.
_FUTURE = re.compile(r"\b(?:will|won't|shall|(?:is|are|am|'re|'s|'m) going to)\b|'ll\b")
_SUBORDINATE = re.compile(r"\b(?:that|which|who|and|but|said|says|her|his|the|a|free)\b\W*$")
_CONNECTIVE = re.compile(
    r"(?:(?:and|but|yet)\b,?|(?:so|also|however|now|well|still|indeed|in fact|of course|"
    r"meanwhile|moreover|furthermore|besides|for example|for instance),) +",
    re.IGNORECASE,
)


class ClaimsState(State):
    text: str
    status: Status | None
    claims: list[ClaimDict] | None
    model: str | None


class Stated(BaseModel):
    quote: str = Field(
        description="the words that state it, copied exactly", json_schema_extra={"maxLength": 450}
    )
    claim: str = Field(
        description="one fact, as a sentence that can be read alone",
        json_schema_extra={"maxLength": 300},
    )


class Statements(BaseModel):
    claims: list[Stated] = Field(json_schema_extra={"maxItems": _MOST_IN_A_PART})


CLAIMS = Task(
    name="claims", input=ClaimsInput, result=ClaimsResult, state=ClaimsState, options=ClaimsOptions
)
_FORM = Form(before=Statements)


@step(CLAIMS)
def find_claims(state: ClaimsState, run: Run[ClaimsOptions]) -> Json:
    text = state["text"]
    run.warn(*filter(None, [language_warning(text)]))
    if not asks_model(run.options):
        found = list(_by_encoder(text))
        return {"status": "ok", "claims": found, "model": f"encoder:{CLAIMS_WEIGHTS}"}
    spans = parts(text, _PART_CHARACTERS)
    answers = in_parallel("finding claims", lambda span: _ask(text, span, run), spans)
    claims: dict[tuple[int, str], ClaimDict] = {}
    status: Status = "ok"
    for span, answer in zip(spans, answers, strict=True):
        if answer.status != "ok":
            status = answer.status
            run.warn(f"Characters {span[0]} to {span[1]} weren't read: {WHY_NO_LABEL[status]}.")
        claims |= {(c["start"], c["claim"]): c for c in _located(text, span, answer, run)}
    if status == "ok" and not claims and any(each.fields["claims"] for each in answers):
        status = "unparsed"
    return {"status": status, "claims": sorted(claims.values(), key=lambda each: each["start"])}


def _by_encoder(text: str) -> Iterator[ClaimDict]:
    worded = [(start, end, _worded(text[start:end])) for start, end, _ in split(text)]
    asked = [each for each in worded if _may_be_checked(each[2])]
    readings = load_encoder(CLAIMS_WEIGHTS).read([words for *_, words in asked]) if asked else []
    for (start, end, words), reading in zip(asked, readings, strict=True):
        if (chance := reading.probabilities["labels"]["claim"]) >= 0.5:
            place = {"quote": text[start:end], "start": start, "end": end}
            yield ClaimDict(claim=words, confidence=round(chance, 4), **place)  # pyright: ignore[reportArgumentType]


def _worded(sentence: str) -> str:
    """Without markup, and without the word that ties it to the sentence before."""
    words = readable(sentence)
    if found := _CONNECTIVE.match(words):
        return words[found.end() :][:1].upper() + words[found.end() + 1 :]
    return words


def _may_be_checked(sentence: str) -> bool:
    future = _FUTURE.search(sentence)
    predicts = future and not _SUBORDINATE.search(sentence[: future.start()])
    reported = future and re.search(r"\b(?:said|says|announced)\b", sentence[: future.start()])
    short = len(sentence.split()) < _LEAST_WORDS
    return not (short or _QUESTION.search(sentence) or (predicts and not reported))


def _ask(text: str, span: Span, run: Run[ClaimsOptions]) -> Answer:
    start = surroundings(text, span, _CONTEXT_CHARACTERS)[0]
    shown = {"earlier": text[start : span[0]].strip(), "text": text[span[0] : span[1]]}
    question = run.question("claims/find", shown, reply_format=_FORM.outline())
    return run.ask(question, _FORM, length=_MOST_IN_A_PART * _TOKENS_A_CLAIM)


def _located(text: str, span: Span, answer: Answer, run: Run[ClaimsOptions]) -> Iterator[ClaimDict]:
    stated: list[Json] = answer.fields.get("claims", [])
    part = text[span[0] : span[1]]
    seen = text[max(0, span[0] - _CONTEXT_CHARACTERS) : span[1]]
    if len(stated) >= _MOST_IN_A_PART:
        run.warn(f"The model lists at most {_MOST_IN_A_PART} claims a part, so there may be more.")
    for each in stated:
        if not (places := find_quote(part, each["quote"])):
            run.warn("A claim was left out: the model quoted words that aren't there.")
            continue
        start, end = places[0]
        claim, (low, high) = " ".join(each["claim"].split()), whole_sentences(part, places[0])
        if not claim or what_was_added(claim, part[low:high], seen):
            run.warn("The model changed what a claim says, so the text's own sentence stands.")
            start, end, claim = low, high, _worded(part[low:high])
        yield ClaimDict(
            claim=claim[:MAX_CLAIM_CHARACTERS],
            quote=part[start:end],
            start=span[0] + start,
            end=span[0] + end,
            confidence=None,
        )
