"""The one shape that every data set is read into."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from ...schemas.errors import InputError, unknown
from ...schemas.taxonomy import Taxonomy

Task = Literal[
    "fallacy", "stance", "persuasion", "disinformation", "claims", "verify", "labels", "label_sets"
]
OWN_TASKS = ("labels", "label_sets")
"""Labels of none of our tasks: one a text, or any number."""


class Span(NamedTuple):
    """A labelled stretch of an item's text."""

    start: int
    end: int
    label: str


class Pool(NamedTuple):
    """The evidence of all the claims of a split. Each piece is a source, a title and a text."""

    name: str
    read: Callable[[], Iterable[tuple[str, str | None, str]]]


@dataclass(frozen=True)
class Item:
    """One labelled row. A graph is given `inputs` and nothing else."""

    inputs: dict[str, Any]
    labels: tuple[str, ...]
    """The right answers: any one of them counts, and the first is the main one."""
    columns: dict[str, str] = field(default_factory=dict[str, str])
    """What scores can be grouped by. Some columns give the label away."""
    strategies: tuple[str, ...] | None = None
    """Labels that all apply: persuasion strategies, or those of `label_sets`."""
    spans: tuple[Span, ...] = ()
    id: str = ""
    """The same for the same inputs, whichever split, sample or file they are in."""

    @property
    def text(self) -> str:
        """The text to judge."""
        return self.inputs["text"]


@dataclass(frozen=True)
class Dataset:
    """The items of one split, and the settings that they are judged under."""

    name: str
    task: Task
    split: str
    splits: tuple[str, ...]
    items: tuple[Item, ...] = field(repr=False)
    reload: Callable[[str], "Dataset"] = field(repr=False, compare=False)
    """Reads another split of the same source, whole."""
    taxonomy: Taxonomy | None = field(default=None, repr=False)
    options: dict[str, Any] = field(default_factory=dict[str, Any])
    """Graph options that suit these texts, such as `genre`."""
    groups: tuple[str, ...] = ()
    """The columns that every report breaks the scores down by."""
    notes: tuple[str, ...] = field(default=(), repr=False)
    """What a reader of its scores must know."""
    pool: Pool | None = field(default=None, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def sample(self, limit: int, seed: int = 0) -> Self:
        """`limit` items with the labels in proportion. A larger sample holds every smaller one."""
        if limit < 1:
            raise InputError(f"The limit must be at least 1, not {limit}.")
        places: dict[str, float] = {}
        strata: dict[str, list[str]] = defaultdict(list)
        for item in sorted(self.items, key=lambda item: digest([seed, item.id])):
            strata[item.labels[0]].append(item.id)
        for ids in strata.values():
            places |= {id: (rank + 0.5) / len(ids) for rank, id in enumerate(ids)}
        chosen = set(sorted(places, key=places.__getitem__)[:limit])
        return replace(self, items=tuple(item for item in self if item.id in chosen))

    def where(self, wanted: Mapping[str, str | Sequence[str]]) -> Self:
        """The items that have, in each of these columns, the value or one of the values given."""
        items = self.items
        for column, value in wanted.items():
            values = [value] if isinstance(value, str) else value
            known = {item.columns[column] for item in self if column in item.columns}
            if not known:
                raise unknown_column(column, (item.columns for item in self))
            if missing := [v for v in values if v not in known]:
                raise unknown(column, missing[0], sorted(known)[:50])
            items = tuple(item for item in items if item.columns.get(column) in values)
        if not items:
            raise InputError(f"No row of {self.name} meets all the conditions. Drop one.")
        return replace(self, items=items)

    def on_subject(self, subject: Mapping[str, str]) -> Self:
        """The items, each with this `topic` or `thesis`."""
        if self.task != "stance":
            raise InputError(f"A topic or a thesis goes with stance labels: {self.name} has none.")
        items = (replace(item, inputs={**item.inputs, **subject}) for item in self)
        return replace(self, items=identified(items))

    def only(self, labels: Sequence[str]) -> Self:
        """The items with one of these fallacies, under a taxonomy that offers no other."""
        if self.taxonomy is None:
            raise InputError(f"Labels can be chosen in fallacy data only: {self.name} has none.")
        ids = {self.taxonomy.label(self.taxonomy.resolve(name) or name).id for name in labels}
        kept = (replace(item, labels=tuple(x for x in item.labels if x in ids)) for item in self)
        items = tuple(item for item in kept if item.labels)
        if len(ids) < 2 or not items:
            raise InputError(f"Choose at least two labels, of which {self.name} has rows.")
        offered = tuple(label for label in self.taxonomy.labels if label.id in ids)
        taxonomy = Taxonomy(name=f"{self.taxonomy.name}_subset", labels=offered)
        return replace(self, items=items, taxonomy=taxonomy)


def unknown_column(column: str, rows: Iterable[Mapping[str, str]]) -> InputError:
    """The error for a column that none of these rows has."""
    if known := {name for row in rows for name in row}:
        return unknown("column", column, known)
    return InputError(f"Unknown column {column!r}. These rows have only a text and a label.")


def digest(value: Any) -> str:
    """A hash of a JSON value that is the same on every machine."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def identified(items: Iterable[Item]) -> tuple[Item, ...]:
    """The items with their ids. Repeats of one input are numbered, since each is a row."""
    seen: Counter[str] = Counter()
    named: list[Item] = []
    for item in items:
        seen[key := digest(item.inputs)[:16]] += 1
        named.append(replace(item, id=key if seen[key] == 1 else f"{key}-{seen[key]}"))
    return tuple(named)


def in_half(text: str, split: str) -> bool:
    """Whether a text of a set that has no splits of its own belongs to `dev`, `test` or `all`.

    The cut goes by the words alone, so that repeats of a text never fall on both sides.
    """
    first_byte = hashlib.sha256(" ".join(text.lower().split()).encode()).digest()[0]
    return split in ("all", "dev" if first_byte < 128 else "test")
