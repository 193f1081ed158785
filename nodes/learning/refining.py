"""The last steps of `learn_patterns`: keep the best patterns, then write what goes with them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...retrieval import Pattern
from ...schemas.errors import InputError
from ...schemas.learning import LearnOptions
from ...schemas.options.base import FallacyOptions, ModelOptions
from ...schemas.state.base import Json, State
from ..core.parallel import in_parallel
from ..core.rounds import verdict
from ..core.steps import Run, step
from ..fallacy.zero_shot import FALLACY
from ..retrieval.explanations import finished_prose, side_question
from ..retrieval.learned import lessons, numbered
from ..retrieval.stores import for_prompt, store_of
from .extracting import FEWEST_PATTERNS, chosen_in, learned, taxonomy_of, within_window

_MOST_MISTAKES = 8


@step()
def select_patterns(state: State, run: Run[LearnOptions]) -> Json:
    """Classify the held-out examples with each candidate, as `fallacy_patterns` would."""
    sets: list[dict[str, list[Json]]] = state["material"]["candidates"]
    rows: list[Json] = state["material"]["held_out"]
    try:
        answers = [_classified(run, patterns, rows, at) for at, patterns in enumerate(sets, 1)]
    except InputError as error:
        run.caveats.append(f"Scoring failed. {error}")
        rows, answers = [], [[] for _ in sets]
    if not rows:
        run.caveats.append("No held-out example was scored, so the first candidate was kept.")
    pairs = [list(zip(rows, given, strict=True)) for given in answers]
    correct = [sum(row["label"] == label for row, label in each) for each in pairs]
    best = correct.index(max(correct))
    if few := [x for x, found in sets[best].items() if 0 < len(found) < FEWEST_PATTERNS]:
        run.caveats.append(f"Fewer than {FEWEST_PATTERNS} patterns came back for {', '.join(few)}.")
    mistakes = [row | {"given": x} for row, x in pairs[best] if x not in (None, row["label"])]
    return {
        "material": {"kept": {x: ps for x, ps in sets[best].items() if ps}, "mistakes": mistakes},
        "outcome": {
            "patterns": [pattern for patterns in sets[best].values() for pattern in patterns],
            "candidates": [
                {"rows": len(rows), "correct": count, "kept": at == best}
                for at, count in enumerate(correct)
            ],
        },
    }


def _classified(
    run: Run[LearnOptions], candidate: dict[str, list[Json]], rows: list[Json], number: int
) -> list[str | None]:
    taxonomy = taxonomy_of(run)
    settings = {name: getattr(run.options, name) for name in ModelOptions.model_fields}
    judge: Any = replace(run, task=FALLACY, options=FallacyOptions(taxonomy=taxonomy, **settings))
    patterns = lessons(store_of(run), Pattern, taxonomy, lambda _: None)
    patterns |= {x: [each["text"] for each in found] for x, found in candidate.items() if found}
    material = {"patterns": numbered(patterns, taxonomy)}

    def classify(row: Json) -> str | None:
        state: Any = {"request": row, "material": material, "conversation": []}
        return verdict(state, judge, "retrieval/patterns")[1].label

    return in_parallel(f"scoring candidate {number}", classify, rows)


@step()
def summarize(state: State, run: Run[LearnOptions]) -> Json:
    chosen = chosen_in(state)

    def define(label: str) -> Json | None:
        shown = [for_prompt(example) | {"id": example.id} for example in chosen[label]]
        return _written(run, "learning/summarize", label, shown, length=96)

    found = in_parallel("writing definitions", define, list(state["material"]["kept"]))
    return {"outcome": {"definitions": list(filter(None, found))}}


@step()
def write_guidelines(state: State, run: Run[LearnOptions]) -> Json:
    kept, taxonomy = state["material"]["kept"], taxonomy_of(run)

    def guide(label: str) -> Json | None:
        mistakes = [
            row | {"given": taxonomy.label(given).name, "right": taxonomy.label(right).name}
            for row in state["material"]["mistakes"]
            if label in (given := row["given"], right := row["label"])
        ][:_MOST_MISTAKES]
        patterns = [pattern["text"] for pattern in kept[label]]
        prompt = "learning/write_guidelines"
        return _written(run, prompt, label, mistakes, length=144, patterns=patterns)

    found = in_parallel("writing guidelines", guide, list(kept))
    return {"outcome": {"guidelines": list(filter(None, found))}}


def _written(
    run: Run[LearnOptions],
    prompt: str,
    label: str,
    examples: Sequence[Json],
    length: int,
    **variables: Any,
) -> Json | None:
    variables["label"] = taxonomy_of(run).label(label)
    answer, ids = within_window(
        run,
        lambda shown: run.ask(side_question(prompt, examples=shown, **variables), length=length),
        examples,
    )
    if text := finished_prose(answer):
        return learned(run, label, text, ids)
    run.caveats.append(f"The {run.step} step got no usable reply for {label}.")
    return None
