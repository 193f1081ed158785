"""Every look-up in a store. Chroma says which records, and the store's file gives their words."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args

from ...schemas.errors import InputError, unknown
from ...schemas.options.store import Retriever
from ...schemas.taxonomy import Taxonomy
from ..index.collections import open_index
from ..index.embedders import identity, rerank
from ..index.masking import mask
from ..index.syntax import SYNTAX
from ..index.vectors import embed_query
from .files import Contents
from .records import Example, Kind, Pattern, wording
from .views import View, listed, searched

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
    """A look-up in one store, as it is now. It goes label by label, and is no global top k."""

    folder: Path
    contents: Contents
    embedder: str
    covering: Covering

    def every(self, kind: type[Kind]) -> dict[str, list[Kind]]:
        """All records of a kind, in the order they were added. Nothing is embedded."""
        corpus, stored_labels = listed(self.contents, kind)
        if not (wanted := frozenset(filter(self.covering, stored_labels))):
            return {}
        ids = open_index(self.folder, f"all-{kind.__name__.lower()}s").tagged(corpus, wanted)
        groups: dict[str, list[Any]] = {}
        # Chroma keeps no order, and prompts depend on the file's.
        for key, label in (corpus.tags or {}).items():
            if key in ids:
                record = self.contents.records[key]
                groups.setdefault(self.covering(label) or label, []).append(record)
        return groups

    def examples(
        self, query: str, count: int, retriever: Retriever, hidden_text: str | None
    ) -> list[Match[Example]]:
        """The `count` nearest examples of each label, apart from copies of `hidden_text`."""
        _check_count(count)
        if retriever not in get_args(Retriever):
            raise unknown("retriever", retriever, get_args(Retriever))
        hidden = self.contents.copies.get(wording(hidden_text), ()) if hidden_text else ()
        stored = self.contents.examples
        if retriever == "masked":
            return self._nearest("masked", mask(query), stored, count, hidden)
        if retriever == "syntax":
            return replace(self, embedder=SYNTAX)._nearest("examples", query, stored, count, hidden)
        if retriever == "embedding":
            return self._nearest("examples", query, stored, count, hidden)
        shortlist = self._nearest("examples", query, stored, max(SHORTLIST, count), hidden)
        scores = rerank(query, [match.record.passage for match in shortlist]) if shortlist else []
        rescored = [Match(m.record, m.label, s) for m, s in zip(shortlist, scores, strict=True)]
        return _best(rescored, count)

    def patterns(self, text: str, count: int) -> list[Match[Pattern]]:
        """The `count` nearest patterns of each label."""
        _check_count(count)
        return self._nearest("patterns", text, self.contents.patterns, count, ())

    def _nearest(
        self, view: View, query: str, stored: dict[str, Found], count: int, hidden: Collection[str]
    ) -> list[Match[Found]]:
        corpus = searched(self.contents, view, self.embedder)
        if not (wanted := list(filter(self.covering, corpus.groups))):
            return []
        vector = embed_query(query, self.embedder)
        index = open_index(self.folder, f"{view}-{identity(self.embedder)}")
        matches = [
            Match(stored[key], self.covering(label) or label, score)
            for label, found in index.nearest(corpus, vector, wanted, count + len(hidden)).items()
            for key, score in found
            if key not in hidden
        ]
        return _best(matches, count)


def covering_of(taxonomy: Taxonomy | None, labels: Collection[str] | None) -> Covering:
    """Gives the label that a stored one counts as, or None if it isn't wanted."""

    @cache
    def covering(stored: str) -> str | None:
        label = taxonomy.covering(stored) if taxonomy else stored
        return label if labels is None or label in labels else None

    return covering


def _check_count(count: int) -> None:
    if count < 1:
        raise InputError(f"per_label must be 1 or more, not {count}.")


def _best(matches: Sequence[Match[Found]], count: int) -> list[Match[Found]]:
    """The best `count` of each label, nearest first."""
    taken: dict[str, int] = {}
    best: list[Match[Found]] = []
    for match in sorted(matches, key=lambda match: (-match.score, match.record.id)):
        taken[match.label] = taken.get(match.label, 0) + 1
        if taken[match.label] <= count:
            best.append(match)
    return best
