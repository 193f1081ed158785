"""The first steps of `learn_patterns`: from a store's examples to candidate sets of patterns."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from math import ceil
from typing import Any

from pydantic import BaseModel, Field, create_model

from ...models.form import Form
from ...models.model import Answer
from ...retrieval import Example
from ...retrieval.store.records import digest, wording
from ...schemas.errors import InputError, PromptTooLongError
from ...schemas.learning import LearnOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import Shown
from ...schemas.taxonomy import NO_FALLACY
from ..core.parallel import in_parallel
from ..core.run import Run
from ..core.steps import step
from ..retrieval.examples import as_shown
from ..retrieval.explanations import side_question, with_explanations
from ..retrieval.learned import MOST_PATTERNS, in_turn
from ..retrieval.stores import store_of
from .clusters import kinds, varied
from .task import LEARNING, LearnState, taxonomy_of

_FEWEST_EXAMPLES = 2
FEWEST_PATTERNS = 3
_LONGEST_PATTERN = 240
_HINT = "a pattern"
_SAMPLE = "[Outcome] has happened many times in a row, so [the opposite] is bound to come next."
# A weak model gives the prompt's own words back.
_ECHOES = {wording(_HINT), wording(_SAMPLE)}


@step(LEARNING)
def sample_examples(state: LearnState, run: Run[LearnOptions]) -> Json:
    """Keep some examples back at random, and choose varied ones from the rest."""
    options, store = run.options, store_of(run)
    groups = {
        label: list({wording(example.passage): example for example in examples}.values())
        for label, examples in store.by_label(Example, taxonomy_of(run)).items()
    }
    wanted = _labels_to_learn(state["labels"], groups, run)
    chosen: dict[str, list[Json]] = {}
    held_out: list[Shown] = []
    for label, examples in groups.items():
        examples.sort(key=lambda example: digest(options.seed, example.id))
        # A row of each other label shows up patterns that are too wide.
        count = min(options.held_out, len(examples) // 3 if label in wanted else 1)
        held_out += [as_shown(e, label) for e in examples[:count]]
        if label in wanted:
            picked = varied(store, examples[count:], options.per_class, options.seed)
            chosen[label] = [example.model_dump(mode="json") for example in picked]
    return {"examples": {x: chosen[x] for x in wanted}, "held_out": held_out}


def _labels_to_learn(
    asked: list[str] | None, groups: dict[str, list[Example]], run: Run[LearnOptions]
) -> list[str]:
    taxonomy, name = taxonomy_of(run), store_of(run).name
    ids = [taxonomy.label(taxonomy.resolve(label) or label).id for label in asked or ()]
    if NO_FALLACY in ids:
        raise InputError("Sound text follows no pattern, so no_fallacy can't be learned.")
    wanted = [x for x in taxonomy.ids if x in (ids or groups) and x != NO_FALLACY]
    scarce = [label for label in wanted if len(groups.get(label, ())) < _FEWEST_EXAMPLES]
    if scarce == wanted or (scarce and asked):
        raise InputError(
            f"The store {name} has fewer than {_FEWEST_EXAMPLES} examples of "
            f"{', '.join(scarce) or f'any fallacy of the {taxonomy.name} taxonomy'}. "
            "Add some with `rhetograph store add`."
        )
    if scarce:
        run.warn(f"One example is too few to learn from: {', '.join(scarce)}.")
    return [label for label in wanted if label not in scarce]


@step(LEARNING, needs=("examples",))
def explain(state: LearnState, run: Run[LearnOptions]) -> Json:
    taxonomy, chosen = taxonomy_of(run), state["examples"]
    other = run.options.explanation_model
    pairs = [(example, taxonomy.label(label)) for label in chosen for example in chosen[label]]
    done = iter(with_explanations(run, pairs, run.model if other is None else run.open(other)))
    explained = {x: [next(done).model_dump(mode="json") for _ in chosen[x]] for x in chosen}
    return {"examples": explained}


@step(LEARNING, needs=("examples",))
def extract_patterns(state: LearnState, run: Run[LearnOptions]) -> Json:
    """Patterns from each cluster of a label. Each candidate but the first sees a random part."""
    options, store, taxonomy = run.options, store_of(run), taxonomy_of(run)
    clusters = {label: kinds(store, es, options.seed) for label, es in state["examples"].items()}
    jobs = [
        (c, x, part) for c in range(options.candidates) for x in clusters for part in clusters[x]
    ]

    def extract(job: tuple[int, str, list[Example]]) -> list[Json]:
        candidate, label, examples = job
        if candidate:
            draw = random.Random(f"{options.seed} {candidate} {label}")
            examples = draw.sample(examples, ceil(len(examples) * 2 / 3))
        shares = len(clusters[label])
        least, most = ceil(FEWEST_PATTERNS / shares), MOST_PATTERNS // shares
        form = Form(before=_patterns(least, most))
        variables = {"label": taxonomy.label(label), "wanted": f"{least} to {most} patterns"}
        variables |= {"sample": _SAMPLE, "reply_format": form.outline()}

        def ask(shown: Sequence[Shown]) -> Answer:
            question = side_question(run, "learning/extract_patterns", examples=shown, **variables)
            return run.ask(question, form, length=32 + 80 * most)

        answer, ids = within_window(run, ask, [as_shown(e, label) for e in examples])
        texts = [text.strip() for text in answer.fields.get("patterns", ())]
        copies = {wording(text) for e in examples for text in (e.text, e.passage)}
        own = [text for text in texts if wording(text) not in copies | _ECHOES]
        return [written_by(run, label, text, ids) for text in own if _is_whole(text)]

    found = list(zip(jobs, in_parallel("extracting patterns", extract, jobs), strict=True))
    sets = [
        {x: _distinct([ps for job, ps in found if job[:2] == (c, x)]) for x in clusters}
        for c in range(options.candidates)
    ]
    # A candidate whose call failed for one label takes another's patterns for it.
    for label in clusters:
        spare = next((patterns[label] for patterns in sets if patterns[label]), [])
        for patterns in sets:
            patterns[label] = patterns[label] or spare
    if bare := [label for label in clusters if not sets[0][label]]:
        run.warn(f"No usable pattern came back for {', '.join(bare)}. Try another model.")
    status = "ok" if any(sets[0].values()) else "unparsed"
    return {"pattern_sets": sets, "status": status}


def within_window(
    run: Run[Any], ask: Callable[[Sequence[Shown]], Answer], examples: Sequence[Shown]
) -> tuple[Answer, list[str]]:
    """Ask with as many of the examples as the model's window takes. Also gives their ids."""
    while True:
        try:
            return ask(examples), [id for example in examples if (id := example.get("id"))]
        except PromptTooLongError:
            if len(examples) <= 1:
                raise
        examples = examples[: len(examples) // 2]
        run.warn("Some prompts were too long for the model, and got fewer examples.")


def written_by(run: Run[Any], label: str, text: str, ids: list[str]) -> Json:
    return {"label": label, "text": text, "model": run.model.name, "examples": ids}


def _distinct(by_cluster: list[list[Json]]) -> list[Json]:
    first: dict[str, Json] = {}
    for pattern in in_turn(by_cluster):
        first.setdefault(wording(pattern["text"]), pattern)
    return list(first.values())[:MOST_PATTERNS]


def _is_whole(pattern: str) -> bool:
    was_cut = len(pattern) >= _LONGEST_PATTERN and pattern.endswith("…")
    return not was_cut and any(character.isalpha() for character in pattern)


@cache
def _patterns(least: int, most: int) -> type[BaseModel]:
    item: Json = {"type": "string", "description": _HINT, "maxLength": _LONGEST_PATTERN}
    listed: Json = {"items": item, "minItems": least, "maxItems": most}
    return create_model("Patterns", patterns=(list[str], Field(json_schema_extra=listed)))
