"""The three retrievers. Each finds the nearest examples of every label, not a global top k."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar, get_args

from ...schemas.errors import InputError, unknown
from ...schemas.options.store import Retriever
from ..index.collections import View, open_index
from ..index.embedders import rerank
from ..index.masking import mask
from ..index.vectors import embed_query
from .files import Contents
from .records import Example, Pattern, wording

Covering = Callable[[str], str | None]
Found = TypeVar("Found", Example, Pattern)

# How many examples of a label the cross-encoder reads. It is far slower than the embedder.
SHORTLIST = 5


@dataclass(frozen=True)
class Match(Generic[Found]):
    """A stored record, the label that it counts as, and its similarity to the text."""

    record: Found
    label: str
    score: float


@dataclass(frozen=True)
class Search:
    """A search of one store, as it is now, for `count` records of each covered label."""

    folder: Path
    contents: Contents
    embedder: str
    covering: Covering
    count: int

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(f"per_label must be 1 or more, not {self.count}.")

    def examples(
        self, query: str, retriever: Retriever, hidden_text: str | None
    ) -> list[Match[Example]]:
        if retriever not in get_args(Retriever):
            raise unknown("retriever", retriever, get_args(Retriever))
        hidden = self.contents.copies.get(wording(hidden_text), ()) if hidden_text else ()
        stored = self.contents.examples
        if retriever == "masked":
            return self._nearest("masked", mask(query), stored, self.count, hidden)
        if retriever == "embedding":
            return self._nearest("examples", query, stored, self.count, hidden)
        shortlist = self._nearest("examples", query, stored, max(SHORTLIST, self.count), hidden)
        scores = rerank(query, [match.record.passage for match in shortlist]) if shortlist else []
        rescored = [Match(m.record, m.label, s) for m, s in zip(shortlist, scores, strict=True)]
        return _best(rescored, self.count)

    def patterns(self, text: str) -> list[Match[Pattern]]:
        return self._nearest("patterns", text, self.contents.patterns, self.count, ())

    def _nearest(
        self, view: View, query: str, stored: dict[str, Found], count: int, hidden: Collection[str]
    ) -> list[Match[Found]]:
        if not stored:
            return []
        vector = embed_query(query, self.embedder)
        index = open_index(self.folder, view, self.embedder)
        hits = index.search(self.contents, vector, self.covering, count + len(hidden))
        matches = [
            Match(stored[key], self.covering(label) or label, score)
            for label, found in hits.items()
            for key, score in found
            if key not in hidden
        ]
        return _best(matches, count)


def _best(matches: list[Match[Found]], count: int) -> list[Match[Found]]:
    """The best `count` of each label, nearest first."""
    taken: dict[str, int] = {}
    best: list[Match[Found]] = []
    for match in sorted(matches, key=lambda match: (-match.score, match.record.id)):
        taken[match.label] = taken.get(match.label, 0) + 1
        if taken[match.label] <= count:
            best.append(match)
    return best
