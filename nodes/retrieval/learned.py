"""The steps that load what was learned about each label: patterns, definitions, guidelines."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, zip_longest
from typing import TypeVar

from ...classifiers.templates import templates_of
from ...retrieval import Definition, ExampleStore, Guideline, Pattern
from ...schemas.options.store import LearnedOptions, PatternsOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ...schemas.taxonomy import NO_FALLACY, Taxonomy
from ..core.run import Run
from ..core.steps import step
from .stores import store_of

Kind = TypeVar("Kind", Pattern, Definition, Guideline)
Item = TypeVar("Item")

MOST_PATTERNS = 6


class PatternsState(FallacyState):
    # By label, as in the next two.
    patterns: dict[str, list[str]]


class DefinitionsState(FallacyState):
    definitions: dict[str, list[str]]


class GuidelinesState(FallacyState):
    guidelines: dict[str, list[str]]


@step()
def load_patterns(state: PatternsState, run: Run[PatternsOptions]) -> Json:
    if run.options.fixed_templates:
        fixed = templates_of(run.options.taxonomy)
        written = {x: [Pattern(label=t.label, text=t.text) for t in fixed[x]] for x in fixed}
        return {"patterns": {label: _chosen(label, written[label]) for label in written}}
    return {"patterns": learned(store_of(run), Pattern, run.options.taxonomy, run.warn)}


@step()
def load_definitions(state: DefinitionsState, run: Run[LearnedOptions]) -> Json:
    return {"definitions": learned(store_of(run), Definition, run.options.taxonomy, run.warn)}


@step()
def load_guidelines(state: GuidelinesState, run: Run[LearnedOptions]) -> Json:
    return {"guidelines": learned(store_of(run), Guideline, run.options.taxonomy, run.warn)}


def learned(
    store: ExampleStore, kind: type[Kind], taxonomy: Taxonomy, warn: Callable[[str], None]
) -> dict[str, list[str]]:
    """The stored texts for each label. Where the store has none, the starter store lends some."""
    found, noun = store.by_label(kind, taxonomy), f"{kind.__name__.lower()}s"
    needed = [label for label in taxonomy.ids if label not in found and label != NO_FALLACY]
    lent = ExampleStore().by_label(kind, taxonomy) if needed else {}
    if borrowed := [label for label in needed if label in lent]:
        which = f" for {', '.join(borrowed)}" if found else ""
        warn(
            f"The store {store.name} has no {noun}{which}, so the starter store's were used. "
            "`rhetograph store learn` writes its own."
        )
    if bare := [label for label in needed if label not in lent]:
        warn(f"No {noun} are stored for {', '.join(bare)}, so the taxonomy's own words stood in.")
    found |= {label: lent[label] for label in borrowed}
    return {label: _chosen(label, found[label]) for label in taxonomy.ids if label in found}


def numbered(patterns: dict[str, list[str]], taxonomy: Taxonomy) -> list[Json]:
    """Every pattern with a number to name it by. A label with none gets a stand-in."""
    numbers = count(1)
    return [
        {"number": f"P{next(numbers)}", "label": label.id, "text": text}
        | {"stored": label.id in patterns}
        for label in taxonomy.labels
        if label.id != NO_FALLACY
        for text in patterns.get(label.id) or [label.logical_form or label.definition]
    ]


def in_turn(groups: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain(*zip_longest(*groups)) if item is not None]


def _chosen(label: str, records: Sequence[Pattern | Definition | Guideline]) -> list[str]:
    """A label that covers finer ones takes from each in turn, so that it can't swamp the prompt."""
    groups: dict[str, list[str]] = {label: []}
    for record in records:
        groups.setdefault(record.label, []).append(record.text)
    return in_turn(groups.values())[: max(MOST_PATTERNS, len(groups[label]))]
