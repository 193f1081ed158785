"""The steps that pick stored examples for a prompt."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import Any

from ...retrieval import Example, ExampleStore
from ...retrieval.store.records import digest, wording
from ...schemas.errors import InputError
from ...schemas.options.store import FewShotOptions, RetrievalOptions
from ...schemas.state.base import Json, State
from ..core.steps import Run, step
from .explanations import with_explanations
from .stores import for_prompt, store_of

# An example, the label that it counts as, and its similarity to the text if that was measured.
Picked = tuple[Example, str, float | None]


@step()
def sample_examples(state: State, run: Run[FewShotOptions]) -> Json:
    """The same random examples for every text."""
    options, store = run.options, store_of(run)
    hidden = wording(state["request"]["text"]) if options.exclude_own_text else None
    picked: list[Picked] = []
    for label, examples in store.by_label(Example, options.taxonomy).items():
        random.Random(f"{options.seed} {label}").shuffle(examples)
        allowed = (example for example in examples if wording(example.text) != hidden)
        picked += [(example, label, None) for example in islice(allowed, options.shots)]
    return showing(run, store, sorted(picked, key=lambda p: digest(options.seed, p[0].id)))


@step()
def retrieve(state: State, run: Run[RetrievalOptions]) -> Json:
    """The nearest example of each label, shuffled so that its place says nothing."""
    options, request, store = run.options, state["request"], store_of(run)
    matches = store.nearest(
        request["text"],
        taxonomy=getattr(options, "taxonomy", None),
        labels=[choice.id for choice in run.task.choices(options)],
        topic=request.get("topic") or request.get("thesis"),
        focus=request.get("focus"),
        retriever=options.retriever,
        exclude_own_text=options.exclude_own_text,
    )
    matches.sort(key=lambda match: digest(options.seed, request["text"], match.label))
    return showing(run, store, [(m.record, m.label, round(m.score, 4)) for m in matches])


def showing(run: Run[Any], store: ExampleStore, picked: Sequence[Picked]) -> Json:
    """The update that gives these examples to the prompt, and word for word to the result."""
    names = {choice.id: choice.answer for choice in run.task.choices(run.options)}
    if not picked:
        raise InputError(
            f"The store {store.name} has no example to show of any of these labels: "
            f"{', '.join(names)}. Add some with `rhetograph store add`, or use another store."
        )
    lacking = [label for label in names if all(label != found for _, found, _ in picked)]
    if lacking:
        run.caveats.append(f"The store {store.name} has no example of: {', '.join(lacking)}.")
    if getattr(run.options, "example_explanations", False):
        pairs = [(example, run.options.taxonomy.label(label)) for example, label, _ in picked]
        examples = with_explanations(run, pairs, run.model)
    else:
        examples = [example.model_copy(update={"explanation": None}) for example, _, _ in picked]
    shown: list[Json] = []
    stored: list[Json] = []
    for example, (_, label, score) in zip(examples, picked, strict=True):
        shown.append(for_prompt(example) | {"answer": names[label]})
        fields = example.model_dump(include={"text", "explanation", "topic"})
        stored.append(fields | {"label": label, "id": example.id, "score": score})
    return {"material": {"examples": shown, "lacking": lacking}, "outcome": {"examples": stored}}
