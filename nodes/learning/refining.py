"""The last steps of `learn_patterns`: keep the best patterns, then write what goes with them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...retrieval import Pattern
from ...schemas.errors import InputError
from ...schemas.learning import LearnOptions
from ...schemas.options.base import FallacyOptions, ModelOptions
from ...schemas.outputs import LearnedDict
from ...schemas.state.base import Json
from ...schemas.state.tasks import Shown
from ..core.conversation import ask_label
from ..core.parallel import in_parallel
from ..core.prompting import clipped
from ..core.run import Run
from ..core.steps import step
from ..fallacy.task import FALLACY
from ..retrieval.examples import as_shown
from ..retrieval.explanations import finished_prose, side_question
from ..retrieval.learned import learned
from ..retrieval.stores import store_of
from .extracting import FEWEST_PATTERNS, within_window, written_by
from .task import LEARNING, LearnState, taxonomy_of

_MOST_MISTAKES = 8


@step(LEARNING, needs=("pattern_sets", "held_out"))
def select_patterns(state: LearnState, run: Run[LearnOptions]) -> Json:
    """Classify the held-out examples with each candidate, as `fallacy_patterns` would."""
    sets, rows = state["pattern_sets"], state["held_out"]
    try:
        answers = [_classified(run, patterns, rows, at) for at, patterns in enumerate(sets, 1)]
    except InputError as error:
        run.warn(f"Scoring failed. {error}")
        rows, answers = [], [[] for _ in sets]
    if not rows:
        run.warn("No held-out example was scored, so the first candidate was kept.")
    pairs = [list(zip(rows, given, strict=True)) for given in answers]
    correct = [sum(row["label"] == label for row, label in each) for each in pairs]
    best = correct.index(max(correct))
    if few := [x for x, found in sets[best].items() if 0 < len(found) < FEWEST_PATTERNS]:
        run.warn(f"Fewer than {FEWEST_PATTERNS} patterns came back for {', '.join(few)}.")
    mistakes = [{**row} | {"given": x} for row, x in pairs[best] if x not in (None, row["label"])]
    return {
        "patterns": [pattern for patterns in sets[best].values() for pattern in patterns],
        "candidates": [
            {"rows": len(rows), "correct": count, "kept": at == best}
            for at, count in enumerate(correct)
        ],
        "mistakes": mistakes,
    }


def _classified(
    run: Run[LearnOptions], candidate: dict[str, list[LearnedDict]], rows: list[Shown], number: int
) -> list[str | None]:
    taxonomy = taxonomy_of(run)
    settings = {name: getattr(run.options, name) for name in ModelOptions.model_fields}
    judge: Any = replace(run, task=FALLACY, options=FallacyOptions(taxonomy=taxonomy, **settings))
    patterns = learned(store_of(run), Pattern, taxonomy, lambda _: None)
    patterns |= {x: [each["text"] for each in found] for x, found in candidate.items() if found}

    def classify(row: Shown) -> str | None:
        focus = [clipped(part) for part in row.get("focus", ())]
        state = {"text": clipped(row["text"]), "focus": focus, "patterns": patterns}
        return ask_label(state, judge, "retrieval/patterns").get("label")

    return in_parallel(f"scoring candidate {number}", classify, rows)


@step(LEARNING, needs=("patterns", "examples"))
def summarize(state: LearnState, run: Run[LearnOptions]) -> Json:
    def define(label: str) -> Json | None:
        shown = [as_shown(example, label) for example in state["examples"].get(label, ())]
        return _written(run, "learning/summarize", label, shown, length=96)

    found = in_parallel("writing definitions", define, _labels_learned(state))
    return {"definitions": list(filter(None, found))}


@step(LEARNING, needs=("patterns", "mistakes"))
def write_guidelines(state: LearnState, run: Run[LearnOptions]) -> Json:
    taxonomy = taxonomy_of(run)
    most, length = (None, 640) if run.options.guideline_style == "full" else (_MOST_MISTAKES, 144)

    def guide(label: str) -> Json | None:
        mistakes: list[Any] = [
            {**row, "given": taxonomy.label(given).name, "right": taxonomy.label(right).name}
            for row in state["mistakes"]
            if label in (given := row["given"], right := row["label"])
        ][:most]
        patterns = [each["text"] for each in state["patterns"] if each["label"] == label]
        prompt = "learning/write_guidelines"
        return _written(run, prompt, label, mistakes, length=length, patterns=patterns)

    found = in_parallel("writing guidelines", guide, _labels_learned(state))
    return {"guidelines": list(filter(None, found))}


def _labels_learned(state: LearnState) -> list[str]:
    return list(dict.fromkeys(pattern["label"] for pattern in state["patterns"]))


def _written(
    run: Run[LearnOptions],
    prompt: str,
    label: str,
    examples: Sequence[Shown],
    length: int,
    **variables: Any,
) -> Json | None:
    variables["label"] = taxonomy_of(run).label(label)
    answer, ids = within_window(
        run,
        lambda shown: run.ask(
            side_question(run, prompt, examples=shown, **variables), length=length
        ),
        examples,
    )
    if text := finished_prose(answer):
        return written_by(run, label, text, ids)
    run.warn(f"The {run.step} step got no usable reply for {label}.")
    return None
