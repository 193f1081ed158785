"""The stored example of each label that a classifier finds nearest to a text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..retrieval.index.collections import open_index
from ..retrieval.index.corpus import Corpus
from ..retrieval.index.embedders import Vectors
from ..retrieval.store.records import Example
from ..retrieval.store.search import Match

# Chroma compares embeddings alone, and the classifier also counts shared words. So it is asked for
# this many, which the classifier's own similarity then ranks.
SHORTLIST = 100


class Nearest(Mapping[str, Match[Example]]):
    """By label. Chroma is asked when a label's example is first read, and never for the labels."""

    def __init__(self, labels: Sequence[str], find: Callable[[str], Match[Example]]) -> None:
        self._labels, self._find = labels, cache(find)

    def __getitem__(self, label: str) -> Match[Example]:
        if label not in self._labels:
            raise KeyError(label)
        return self._find(label)

    def __contains__(self, label: object) -> bool:
        return label in self._labels

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)


class Neighbours:
    """A classifier's examples, indexed under the vectors that it compares them by."""

    def __init__(
        self,
        folder: Path,
        name: str,
        version: str,
        examples: Sequence[Example],
        labels: Sequence[str],
        vectors: Vectors,
    ) -> None:
        self._folder, self._name, self._version = folder, name, version
        self._examples, self._labels, self._vectors = examples, labels, vectors

    def of(self, vector: Vectors, closeness: NDArray[Any], hidden: set[int]) -> Nearest:
        """For a text with this vector and this similarity to each row, without the hidden rows."""

        def find(label: str) -> Match[Example]:
            index = open_index(self._folder, self._name)
            hits = index.nearest(self._corpus, vector, [label], SHORTLIST + len(hidden))[label]
            shortlist = {self._rows[key] for key, _ in hits} - hidden
            row = max(sorted(shortlist), key=closeness.__getitem__)
            return Match(self._examples[row], label, float(closeness[row]))

        shown = (label for row, label in enumerate(self._labels) if row not in hidden)
        return Nearest(list(dict.fromkeys(shown)), find)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {example.id: row for row, example in enumerate(self._examples)}

    @cached_property
    def _corpus(self) -> Corpus:
        rows, vectors = self._rows, self._vectors
        groups: dict[str, dict[str, str]] = {}
        for key, row in rows.items():
            groups.setdefault(self._labels[row], {})[key] = self._examples[row].passage
        return Corpus(groups, lambda ids: vectors[[rows[key] for key in ids]], self._version)
