"""The steps that pick stored examples for a prompt."""

import random
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from ...retrieval import Example
from ...retrieval.store.records import digest, wording
from ...schemas.errors import InputError
from ...schemas.options.store import DynamicOptions, FewShotOptions, RetrievalOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState, Shown
from ..core.run import Run
from ..core.steps import step
from .explanations import with_explanations
from .stores import store_of

# An example, the label that it counts as, and its similarity to the text if that was measured.
Picked = tuple[Example, str, float | None]


class ExamplesState(FallacyState):
    examples: list[Shown]


@step()
def sample_examples(state: ExamplesState, run: Run[FewShotOptions]) -> Json:
    """The same random examples for every text."""
    options = run.options
    hidden = wording(state["text"]) if options.exclude_own_text else None
    picked: list[Picked] = []
    for label, examples in store_of(run).by_label(Example, options.taxonomy).items():
        random.Random(f"{options.seed} {label}").shuffle(examples)
        allowed = (example for example in examples if wording(example.text) != hidden)
        picked += [(example, label, None) for example in islice(allowed, options.shots)]
    _check_cover(run, picked, options.taxonomy.ids)
    return {"examples": shown(run, sorted(picked, key=lambda p: digest(options.seed, p[0].id)))}


@step()
def retrieve(state: ExamplesState, run: Run[DynamicOptions]) -> Json:
    """The nearest example of each fallacy."""
    return {"examples": nearest_examples(state, run, run.options.taxonomy.ids)}


def nearest_examples(
    state: Mapping[str, Any], run: Run[RetrievalOptions], labels: Sequence[str]
) -> list[Shown]:
    """The nearest example of each label, shuffled so that its place says nothing."""
    options = run.options
    matches = store_of(run).nearest(
        state["text"],
        taxonomy=getattr(options, "taxonomy", None),
        labels=labels,
        topic=state.get("topic") or state.get("thesis"),
        focus=state.get("focus"),
        retriever=options.retriever,
        exclude_own_text=options.exclude_own_text,
    )
    matches.sort(key=lambda match: digest(options.seed, state["text"], match.label))
    picked: list[Picked] = [(m.record, m.label, round(m.score, 4)) for m in matches]
    _check_cover(run, picked, labels)
    return shown(run, picked)


def shown(run: Run[Any], picked: Sequence[Picked]) -> list[Shown]:
    """The examples as the state holds them, explained if the call asks for that."""
    if getattr(run.options, "example_explanations", False):
        pairs = [(example, run.options.taxonomy.label(label)) for example, label, _ in picked]
        examples = with_explanations(run, pairs, run.model)
    else:
        examples = [example.model_copy(update={"explanation": None}) for example, _, _ in picked]
    return [as_shown(each, *pick[1:]) for each, pick in zip(examples, picked, strict=True)]


def as_shown(example: Example, label: str, score: float | None = None) -> Shown:
    return Shown(
        text=example.text,
        label=label,
        explanation=example.explanation,
        topic=example.topic,
        focus=list(example.focus),
        id=example.id,
        score=score,
    )


def _check_cover(run: Run[Any], picked: Sequence[Picked], labels: Sequence[str]) -> None:
    name, found = store_of(run).name, {label for _, label, _ in picked}
    if not picked:
        raise InputError(
            f"The store {name} has no example to show of any of these labels: "
            f"{', '.join(labels)}. Add some with `rhetograph store add`, or use another store."
        )
    if lacking := [label for label in labels if label not in found]:
        run.warn(f"The store {name} has no example of: {', '.join(lacking)}.")
