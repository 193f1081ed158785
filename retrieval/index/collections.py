"""`Index`, the one way to Chroma: a collection for each group, named after what it holds.

The names make a stale collection plain to see, and an addition rebuilds only its own labels.
Small collections also answer faster than filtered queries of a large one.
"""

import shutil
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ...schemas.home import cache_folder
from ..store.records import digest
from .chroma import Embedded, Server, is_chroma_failure, server_url
from .corpus import Corpus
from .embedders import Vectors

Answer = TypeVar("Answer")
Hits = dict[str, list[tuple[str, float]]]

# With a narrower search, recall at five falls under 0.99 in a store of 100,000 examples.
_BY_COSINE = {"space": "cosine", "ef_construction": 200, "ef_search": 600}
# Chroma keeps a graph of neighbours even where it is never asked for one, so this is a cheap one.
_UNSEARCHED = {"space": "l2", "ef_construction": 4, "max_neighbors": 4}
_opening = threading.Lock()


class Index:
    """Follows a corpus: whatever is missing, stale or damaged is built before it answers."""

    def __init__(self, home: Embedded | Server, prefix: str) -> None:
        self._home, self._prefix = home, prefix
        self._lock = threading.Lock()
        self._corpus: Corpus | None = None
        self._names: dict[str, str] = {}
        self._collections: dict[str, Any] = {}
        self._listed: dict[frozenset[str], frozenset[str]] = {}

    def nearest(self, corpus: Corpus, vector: Vectors, groups: Collection[str], count: int) -> Hits:
        """For each of these groups, its `count` nearest ids and their cosines."""

        def query(group: str) -> list[tuple[str, float]]:
            found = self._collections[group].query(
                query_embeddings=vector[None],
                n_results=min(count, len(corpus.groups[group])),
                include=["distances"],
            )
            if not found["ids"][0]:
                raise LookupError(f"the collection for {group} is empty")
            pairs = zip(found["ids"][0], found["distances"][0], strict=True)
            return [(key, 1 - distance) for key, distance in pairs]

        return self._ask(corpus, lambda: {group: query(group) for group in groups})

    def tagged(self, corpus: Corpus, tags: frozenset[str]) -> frozenset[str]:
        """Every id with one of these tags."""

        def ids() -> frozenset[str]:
            if tags not in self._listed:
                where = {"tag": {"$in": [digest(tag) for tag in tags]}}
                pages = (_pages(each, where) for each in self._collections.values())
                self._listed[tags] = frozenset[str]().union(*pages)
            return self._listed[tags]

        return self._ask(corpus, ids)

    def _ask(self, corpus: Corpus, question: Callable[[], Answer]) -> Answer:
        with self._lock:
            try:
                self._follow(corpus, afresh=False)
                return question()
            except BaseException as error:
                if not is_chroma_failure(error):
                    raise
            try:
                self._corpus, self._collections = None, {}
                self._follow(corpus, afresh=True)
                return question()
            except BaseException as error:
                if not is_chroma_failure(error):
                    raise
                raise self._home.failure(error) from error

    def _follow(self, corpus: Corpus, afresh: bool) -> None:
        if corpus is self._corpus:
            return
        self._corpus, self._listed = None, {}
        names = {
            group: self._prefix + digest(_settings(corpus), corpus.version, sorted(texts.items()))
            for group, texts in corpus.groups.items()
        }
        if names != self._names or not self._collections:
            self._names, self._collections = names, {}
            client = self._home.open(lambda client: self._update(client, corpus), afresh)
            self._collections = {
                group: client.get_collection(name, embedding_function=None)
                for group, name in names.items()
            }
        self._corpus = corpus

    def _update(self, client: Any, corpus: Corpus) -> bool:
        sizes = {c.name: c.count() for c in _collections(client, self._prefix)}
        stale = {
            name: list(corpus.groups[group])
            for group, name in self._names.items()
            if sizes.get(name) != len(corpus.groups[group])
        }
        if stale:
            vectors = corpus.vectors([key for ids in stale.values() for key in ids])
            for name, ids in stale.items():
                _fill(client, name, corpus, ids, vectors[: len(ids)])
                vectors = vectors[len(ids) :]
        unused = sizes.keys() - self._names.values()
        for name in unused:
            client.delete_collection(name)
        return bool(stale or unused)


def open_index(folder: Path, name: str) -> Index:
    """The index with this name of the store in `folder`, shared by this process's threads."""
    with _opening:
        return _shared(index_folder(folder), name, server_url())


def drop_indexes(folder: Path) -> None:
    """Forget the indexes of the store in `folder`."""
    shutil.rmtree(index_folder(folder), ignore_errors=True)
    if url := server_url():
        # The store is gone either way, and what a server keeps of it holds no text.
        with suppress(Exception):
            client = Server(url).open(lambda _: False, afresh=False)
            for collection in _collections(client, f"rhetograph-{index_folder(folder).name}-"):
                client.delete_collection(collection.name)


def index_folder(folder: Path) -> Path:
    """Where the indexes of the store or library in `folder` are kept."""
    return cache_folder("indexes") / digest(str(folder))


@lru_cache(maxsize=12)
def _shared(saved: Path, name: str, url: str | None) -> Index:
    home = Server(url) if url else Embedded(saved / name)
    return Index(home, f"rhetograph-{saved.name}-{name}-")


def _collections(client: Any, prefix: str) -> Iterable[Any]:
    return [found for found in client.list_collections() if found.name.startswith(prefix)]


def _settings(corpus: Corpus) -> dict[str, Any]:
    return {"hnsw": dict(_BY_COSINE if corpus.tags is None else _UNSEARCHED)}


def _fill(client: Any, name: str, corpus: Corpus, ids: list[str], vectors: Vectors) -> None:
    collection = client.get_or_create_collection(
        name, embedding_function=None, configuration=_settings(corpus)
    )
    step = client.get_max_batch_size()
    for start in range(0, len(ids), step):
        batch = ids[start : start + step]
        # Hashed, so that a server learns none of the user's words.
        tags = [{"tag": digest(corpus.tags[key])} for key in batch] if corpus.tags else None
        collection.upsert(ids=batch, embeddings=vectors[start : start + step], metadatas=tags)


def _pages(collection: Any, where: dict[str, Any]) -> list[str]:
    """The ids that match, fetched in pages because SQLite limits the size of one answer."""
    ids: list[str] = []
    while page := collection.get(where=where, include=[], limit=20_000, offset=len(ids))["ids"]:
        ids += page
    return ids
