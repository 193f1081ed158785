"""A run's rows as the scores see them: each a labelled item and the graph's result for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from ..datasets import Dataset, Item, Span, Task

Table = list[dict[str, Any]]
"""Rows that have the same keys, and numbers, short strings or None as values."""


@dataclass(frozen=True)
class Answer:
    """What a graph said of one item, in one repeat."""

    item: Item
    result: Mapping[str, Any]
    repeat: int = 1
    near_duplicate: bool | None = None
    """Whether the examples on offer held a near-copy of the text. None if there were none."""

    @property
    def status(self) -> str:
        """The result's status."""
        return self.result["status"]

    @property
    def failed(self) -> bool:
        """Whether the row went wrong, which abstaining isn't."""
        return self.status not in ("ok", "abstained")

    @property
    def predicted(self) -> str | None:
        """The label given. A row that isn't `ok` has none, and so is wrong."""
        return self.result.get("label") if self.status == "ok" else None

    @property
    def right(self) -> bool:
        """Whether the label given is one of the gold labels."""
        return self.predicted in self.item.labels

    @property
    def gold(self) -> str:
        """The one gold label that the row is scored against: the one given, else the main one."""
        return next((x for x in self.item.labels if x == self.predicted), self.item.labels[0])

    @property
    def strategies(self) -> tuple[str, ...]:
        """The persuasion strategies that were found."""
        found = self.result.get("strategies") or ()
        return tuple(entry["strategy"] for entry in found if entry["present"])

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The answer in a run's record, whose `input` came from `stored`."""
        kept = record["input"]
        strategies = kept["strategies"]
        item = Item(
            id=kept["id"],
            inputs=kept["inputs"],
            labels=tuple(kept["labels"]),
            columns=kept["columns"],
            strategies=None if strategies is None else tuple(strategies),
            spans=tuple(Span(*span) for span in kept["spans"]),
        )
        return cls(item, record, kept["repeat"], kept["near_duplicate"])


def stored(item: Item, repeat: int, near_duplicate: bool | None) -> dict[str, Any]:
    """What a run keeps beside each result, so that it can be scored without the data set."""
    return asdict(item) | {"repeat": repeat, "near_duplicate": near_duplicate}


class Adapter(NamedTuple):
    """How to score a graph whose result is not one label."""

    tasks: tuple[Task, ...]
    """The tasks of the data sets that it can be scored on."""
    prepare: Callable[[Dataset], Dataset]
    """The data set with the `inputs` and the `options` that this graph should get."""
    verdict: Callable[[Answer, Task], dict[str, Any]]
    """The `status`, `label` and so on that the usual scores read in place of the result's own."""
    analyses: Callable[[Sequence[Answer], Task], dict[str, Table]]
    """Tables of its own for the summary, by name. They hold no texts."""
