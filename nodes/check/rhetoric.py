"""The checks that read a document in large parts: persuasion, disinformation and stance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

from langchain_core.runnables.config import ContextThreadPoolExecutor

from ...models.form import Choice, Form
from ...models.sizes import is_small_embedded
from ...readers.text.passages import PASSAGE_CHARACTERS, parts, whole_sentences
from ...schemas.check import Finding
from ...schemas.options.base import ModelOptions
from ...schemas.options.schemes import DisinformationOptions
from ...schemas.state.base import Json, State
from ..core.prompting import render
from ..core.rounds import verdict
from ..core.steps import Step, step
from ..disinformation.pcot import DISINFORMATION
from ..persuasion.spans import TECHNIQUES, strategies_in
from .branches import BranchState, CheckRun, Subgraphs, announce, answered, ask, attempt, chance_of
from .thresholds import thresholds

# Offered a label for quoted words, a small model picks it for nearly every finding.
_CONFIRM = Form((Choice("stands", "Yes"), Choice("falls", "No")))
_VERDICT_KEYS = ("label", "confidence", "confidence_source", "explanation")


def persuasion(subgraphs: Subgraphs) -> Step:
    def analyse(run: CheckRun, part: Json) -> Json:
        result = answered(subgraphs(run, "persuasion_spans", {"text": part["text"]}))
        named = [Finding(**finding) for finding in result["findings"]]
        with ContextThreadPoolExecutor() as threads:
            confirmed = list(threads.map(lambda finding: _confirmed(finding, part, run), named))
        return {"found": [finding.model_dump() for finding in confirmed if finding]}

    def act(_: BranchState, run: CheckRun) -> Json:
        analysed = _in_window(run.branch, partial(analyse, run))
        update: Json = {"branch": run.branch | {"analysed": analysed}}
        if "persuasion" in run.options.checks:
            update["parts"] = [
                _place(part, "persuasion")
                | {"findings": [announce(Finding(**each)) for each in part.get("found", ())]}
                for part in analysed
            ]
        return update

    return Step("persuasion_spans", act)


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


@step()
def disinformation(_: BranchState, run: CheckRun) -> Json:
    """The second stage of PCoT, shown the analysis that the persuasion findings come from."""
    shared = {name: getattr(run.options, name) for name in (*ModelOptions.model_fields, "explain")}
    pcot: Any = replace(
        cast(Any, run), task=DISINFORMATION, options=DisinformationOptions(**shared)
    )

    def classify(found: list[Json], part: Json) -> Json:
        strategies = strategies_in([Finding(**finding) for finding in found])
        material = {"analysis": render("persuasion/analysis", findings=strategies)}
        state = {"request": {"text": part["text"]}, "material": material, "conversation": []}
        return _verdict(verdict(cast(State, state), pcot, "disinformation/pcot")[0]["outcome"])

    judged: list[Json] = []
    for part in run.branch["analysed"] if "disinformation" in run.options.checks else ():
        found = part.get("found", [])
        pieces = [part] if "failure" in part else _in_window(part, partial(classify, found))
        judged += [_place(piece, "disinformation") | {"found": found} for piece in pieces]
    return {"parts": judged}


def stance(subgraphs: Subgraphs) -> Step:
    def classify(run: CheckRun, part: Json) -> Json:
        inputs = {"text": part["text"], "topic": part["topic"]}
        # On dev rows, the default model did worse by voting.
        graph = "stance_direct" if is_small_embedded(run.model.name) else "stance_vote"
        return _verdict(subgraphs(run, graph, inputs, explain=run.options.explain))

    def act(_: BranchState, run: CheckRun) -> Json:
        judged = _in_window(run.branch, partial(classify, run))
        return {"parts": [_place(part, "stance") for part in judged]}

    return Step("stance", act)


def _in_window(part: Json, work: Callable[[Json], Json]) -> list[Json]:
    """`part` with what `work` makes of it, or its halves if it is too long for the model."""
    learned = attempt(part, lambda: work(part))
    text, offset = part["text"], part["start"]
    if learned.get("failure", {}).get("kind") != "window" or len(text) <= PASSAGE_CHARACTERS:
        return [part | learned]
    halves = [
        part | {"start": offset + start, "end": offset + end, "text": text[start:end]}
        for start, end in parts(text, len(text) * 2 // 3)
    ]
    return [piece for half in halves for piece in _in_window(half, work)]


def _verdict(result: Json) -> Json:
    return {"verdict": {key: answered(result)[key] for key in _VERDICT_KEYS}}


def _place(part: Json, check: str) -> Json:
    kept = {key: part[key] for key in ("start", "end", "failure", "verdict") if key in part}
    return kept | {"check": check}
