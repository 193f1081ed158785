"""The checks that read a document in large parts: persuasion, disinformation and stance."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NotRequired, cast

from langchain_core.runnables.config import ContextThreadPoolExecutor

from ...models.form import Choice, Form
from ...models.sizes import is_small_embedded
from ...readers.text.passages import PASSAGE_CHARACTERS, parts, whole_sentences
from ...schemas.check import Finding
from ...schemas.options.base import ModelOptions
from ...schemas.options.schemes import DisinformationOptions
from ...schemas.outputs import FindingDict
from ...schemas.state.base import Json
from ..core.conversation import ask_label
from ..core.steps import step
from ..disinformation.task import DISINFORMATION
from ..persuasion.spans import TECHNIQUES, strategies_in
from .branches import announce, answered, ask, attempt, chance_of, count_done, run_graph
from .state import CHECK, BranchState, CheckRun, Failure, Piece
from .thresholds import thresholds

# Offered a label for quoted words, a small model picks it for nearly every finding.
_CONFIRM = Form((Choice("stands", "Yes"), Choice("falls", "No")))
_VERDICT_KEYS = ("label", "confidence", "confidence_source", "explanation")


class Analysed(Piece):
    """A part, or as much of one as the model's window holds, with its persuasion."""

    findings: NotRequired[list[FindingDict]]
    failure: NotRequired[Failure]


class RhetoricState(BranchState):
    part: Piece
    persuasion: list[Analysed]


class SideState(BranchState):
    part: Piece
    topic: str


@step(CHECK)
def persuasion_spans(state: RhetoricState, run: CheckRun) -> Json:
    def analyse(part: Json) -> Json:
        result = answered(run_graph(run, "persuasion_spans", {"text": part["text"]}))
        named = [each for found in result["findings"] for each in _by_turn(Finding(**found))]
        with ContextThreadPoolExecutor() as threads:
            confirmed = list(threads.map(lambda finding: _confirmed(finding, part, run), named))
        return {"findings": [finding.model_dump() for finding in confirmed if finding]}

    analysed = _in_window(state["call"], dict(state["part"]), analyse)
    if "persuasion" in run.options.checks:
        for finding in (each for part in analysed for each in part.get("findings", ())):
            announce(Finding(**finding), run)
    return {"persuasion": analysed}


def _by_turn(finding: Finding) -> list[Finding]:
    """A quote that runs over a speaker's name, which reads as line breaks here, is cut there."""
    at = finding.start
    return [
        finding.model_copy(update={"quote": x[0], "start": at + x.start(), "end": at + x.end()})
        for x in re.finditer(r"\S(?:(?!\s*\n\n\n).)*", finding.quote, re.DOTALL)
    ]


def _confirmed(finding: Finding, part: Json, run: CheckRun) -> Finding | None:
    """The finding at its place in the whole text, if it survives a second look."""
    start, end = whole_sentences(part["text"], (finding.start, finding.end))
    answer = ask(
        run,
        "confirm",
        _CONFIRM,
        charge=f"{finding.name}: {TECHNIQUES[finding.label].definition}",
        context=part["text"][start:end],
        quote=finding.quote,
    )
    stands = chance_of("stands", answer)
    if stands < thresholds(run).persuasion:
        return None
    place = {"start": part["start"] + finding.start, "end": part["start"] + finding.end}
    return finding.model_copy(
        update=place | {"confidence": stands if answer.probabilities else None}
    )


@step(CHECK, needs=("persuasion",))
def disinformation(state: RhetoricState, run: CheckRun) -> Json:
    """The second stage of PCoT, shown the analysis that the persuasion findings come from."""
    shared = {name: getattr(run.options, name) for name in (*ModelOptions.model_fields, "explain")}
    pcot: Any = replace(
        cast(Any, run), task=DISINFORMATION, options=DisinformationOptions(**shared)
    )

    def classify(found: list[Json], part: Json) -> Json:
        known = {"text": part["text"], "persuasion": strategies_in([Finding(**f) for f in found])}
        return _verdict(ask_label(known, pcot, "disinformation/pcot"))

    reports: list[Json] = []
    for part in map(dict[str, Any], state["persuasion"]):
        found = part.get("findings", [])
        if "persuasion" in run.options.checks:
            reports.append(_report(part, "persuasion") | {"findings": found})
        if "disinformation" in run.options.checks:
            judge = partial(classify, found)
            pieces = [part] if "failure" in part else _in_window(state["call"], part, judge)
            reports += [_report(each, "disinformation") | {"persuasion": found} for each in pieces]
    count_done(state)
    return {"reports": reports}


@step(CHECK)
def stance(state: SideState, run: CheckRun) -> Json:
    def classify(part: Json) -> Json:
        inputs = {"text": part["text"], "topic": state["topic"]}
        return _verdict(run_graph(run, _stance_graph(run), inputs, explain=run.options.explain))

    judged = _in_window(state["call"], dict(state["part"]), classify)
    count_done(state)
    return {"reports": [_report(part, "stance") for part in judged]}


def _stance_graph(run: CheckRun) -> str:
    if run.options.engine == "encoder":
        return "stance_encoder"
    # On dev rows, the default model did worse by voting.
    return "stance_direct" if is_small_embedded(run.model.name) else "stance_vote"


def _in_window(call: str, part: Json, work: Callable[[Json], Json]) -> list[Json]:
    """`part` with what `work` makes of it, or its halves if it is too long for the model."""
    learned = attempt(call, lambda: work(part))
    text, offset = part["text"], part["start"]
    if learned.get("failure", {}).get("kind") != "window" or len(text) <= PASSAGE_CHARACTERS:
        return [part | learned]
    halves = [
        part | {"start": offset + start, "end": offset + end, "text": text[start:end]}
        for start, end in parts(text, len(text) * 2 // 3)
    ]
    return [piece for half in halves for piece in _in_window(call, half, work)]


def _verdict(result: Json) -> Json:
    return {"verdict": {key: answered(result)[key] for key in _VERDICT_KEYS}}


def _report(part: Json, check: str) -> Json:
    kept = {key: part[key] for key in ("start", "end", "failure", "verdict") if key in part}
    return kept | {"check": check}
