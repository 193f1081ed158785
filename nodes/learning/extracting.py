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
from ...retrieval.store.records import digest, passage, wording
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
_HINT = "a pattern"
_SAMPLE = "[Outcome] has happened many times in a row, so [the opposite] is bound to come next."
_WORDED = f"{_SAMPLE} Words such as 'due' and 'overdue' treat chance as a debt to be paid."
# By `pattern_style`: the prompt, the pattern that it shows, and the most characters in one.
_STYLES = {
    "template": ("learning/extract_patterns", _SAMPLE, 240),
    "structural": ("learning/extract_structural", _WORDED, 480),
}
# A weak model gives the prompt's own words back.
_ECHOES = {wording(_HINT), wording(_SAMPLE), wording(_WORDED)}


@step(LEARNING)
def sample_examples(state: LearnState, run: Run[LearnOptions]) -> Json:
    """Keep some examples back at random unless there are dev rows, and choose varied others."""
    options, store, dev = run.options, store_of(run), _dev_rows(state["dev"] or [], run)
    scored = {wording(passage(row["text"], focus=row.get("focus"))) for row in dev}
    groups = {
        label: list(
            {key: e for e in examples if (key := wording(e.passage)) not in scored}.values()
        )
        for label, examples in store.by_label(Example, taxonomy_of(run)).items()
    }
    wanted = _labels_to_learn(state["labels"], groups, run)
    chosen: dict[str, list[Json]] = {}
    held_out = list(dev)
    for label, examples in groups.items():
        examples.sort(key=lambda example: digest(options.seed, example.id))
        # A row of each other label shows up patterns that are too wide.
        count = min(0 if dev else options.held_out, len(examples) // 3 if label in wanted else 1)
        held_out += [as_shown(e, label) for e in examples[:count]]
        if label in wanted:
            most = len(examples) if options.per_class == "all" else options.per_class
            picked = varied(store, examples[count:], most, options.seed)
            chosen[label] = [example.model_dump(mode="json") for example in picked]
    return {"examples": {x: chosen[x] for x in wanted}, "held_out": held_out}


def _dev_rows(rows: list[Json], run: Run[LearnOptions]) -> list[Shown]:
    taxonomy = taxonomy_of(run)
    found = [
        Shown(text=row["text"], label=label, focus=row.get("focus") or [])
        for row in rows
        if (label := taxonomy.resolve(row["label"]) or taxonomy.covering(row["label"]))
    ]
    if rows and not found:
        raise InputError(f"No dev row has a label of the {taxonomy.name} taxonomy. Give others.")
    if strays := len(rows) - len(found):
        run.warn(f"Dev rows left out, as their label isn't in the taxonomy: {strays:,}.")
    return found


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
    prompt, sample, longest = _STYLES[options.pattern_style]
    clusters = {
        label: kinds(store, examples, options.seed) if options.cluster else [examples]
        for label, examples in state["examples"].items()
    }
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
        form = Form(before=_patterns(least, most, longest))
        variables = {"label": taxonomy.label(label), "wanted": f"{least} to {most} patterns"}
        variables |= {"sample": sample, "reply_format": form.outline()}

        def ask(shown: Sequence[Shown]) -> Answer:
            question = side_question(run, prompt, examples=shown, **variables)
            return run.ask(question, form, length=32 + longest // 3 * most)

        answer, ids = within_window(run, ask, [as_shown(e, label) for e in examples])
        texts = [text.strip() for text in answer.fields.get("patterns", ())]
        copies = {wording(text) for e in examples for text in (e.text, e.passage)}
        own = [text for text in texts if wording(text) not in copies | _ECHOES]
        return [written_by(run, label, text, ids) for text in own if _is_whole(text, longest)]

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


def _is_whole(pattern: str, longest: int) -> bool:
    was_cut = len(pattern) >= longest and pattern.endswith("…")
    return not was_cut and any(character.isalpha() for character in pattern)


@cache
def _patterns(least: int, most: int, longest: int) -> type[BaseModel]:
    item: Json = {"type": "string", "description": _HINT, "maxLength": longest}
    listed: Json = {"items": item, "minItems": least, "maxItems": most}
    return create_model("Patterns", patterns=(list[str], Field(json_schema_extra=listed)))
