"""A search of a library by meaning and by words, with the two rankings merged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from ..evidence import Hit, Skip
from ..index.collections import index_folder, open_index
from ..index.corpus import Corpus
from ..index.embedders import Vectors, identity
from ..index.vectors import embed, embed_query
from ..index.words import best_in
from .files import Shelf

# Reciprocal rank fusion. A low constant lets the first hits of either search through.
_DAMPING = 10
_FURTHEST = 4000


def search(
    folder: Path, shelf: Shelf, embedder: str, query: str, count: int, skip: Skip
) -> list[Hit]:
    """The best passages, each wording once. It looks further while too many are skipped."""
    total, reach = sum(len(entry.passages) for entry in shelf.entries.values()), 3 * count
    while total:
        ranks = Counter[str]()
        for ranking in _rankings(folder, shelf, embedder, query, reach):
            ranks.update({key: 1 / (_DAMPING + at) for at, key in enumerate(ranking)})
        hits: dict[tuple[str | None, str], Hit] = {}
        for hit in (_hit(shelf, key) for key, _ in ranks.most_common()):
            if not skip(hit.page):
                hits.setdefault((hit.page.title, " ".join(hit.text.split())), hit)
        if len(hits) >= count or reach >= min(total, _FURTHEST):
            return list(hits.values())[:count]
        reach *= 4
    return []


def _rankings(
    folder: Path, shelf: Shelf, embedder: str, query: str, count: int
) -> Iterator[list[str]]:
    corpus = _corpus(shelf, embedder, identity(embedder))
    index = open_index(folder, f"passages-{identity(embedder)}")
    found = index.nearest(corpus, embed_query(query, embedder), corpus.groups, count)
    nearest = sorted((-score, key) for hits in found.values() for key, score in hits)
    yield [key for _, key in nearest[:count]]

    def rows(version: str) -> Iterator[tuple[str, str]]:
        entry = shelf.by_version[version]
        return ((f"{version}:{at}", entry.indexed(s)) for at, s in enumerate(entry.passages))

    path = index_folder(folder) / "words-v1" / "words.sqlite3"
    yield best_in(path, shelf.by_version.keys(), rows, query, count)


@lru_cache(maxsize=16)
def _corpus(shelf: Shelf, embedder: str, version: str) -> Corpus:
    """Documents in up to 16 groups, so that a change to one rebuilds a sixteenth of the index."""
    groups: dict[str, dict[str, str]] = {}
    for name, entry in shelf.entries.items():
        for at in range(len(entry.passages)):
            # An id holds the hash of its document, so it needs no text to show a change.
            groups.setdefault(name[0], {})[f"{entry.version}:{at}"] = ""

    def vectors(ids: Sequence[str]) -> Vectors:
        places = ((shelf.by_version[v], int(at)) for v, at in (key.split(":") for key in ids))
        texts = [entry.indexed(entry.passages[at]) for entry, at in places]
        return embed(texts, embedder, passages=True)

    return Corpus(groups, vectors, version)


def _hit(shelf: Shelf, key: str) -> Hit:
    version, at = key.split(":")
    entry = shelf.by_version[version]
    return Hit(entry.page, *entry.passages[int(at)])
