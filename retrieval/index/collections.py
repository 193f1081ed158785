"""A store's Chroma index: a collection for each label, named after what it holds.

The names make a stale collection plain to see, and an addition rebuilds only its own labels.
Small collections also answer faster than filtered queries of a large one.
"""

import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from ...schemas.errors import RhetographError
from ...schemas.home import cache_folder
from ..store.files import Contents
from ..store.records import digest
from .chroma import Embedded, Server, server_url
from .embedders import Vectors, identity
from .masking import mask
from .vectors import embed

View = Literal["examples", "masked", "patterns"]
Hits = dict[str, list[tuple[str, float]]]

_SEARCH = {"hnsw": {"space": "cosine", "ef_construction": 200, "ef_search": 200}}
_opening = threading.Lock()


class Index:
    """One view of one store, by one embedder."""

    def __init__(self, home: Embedded | Server, prefix: str, view: View, embedder: str) -> None:
        self._home, self._prefix, self._view, self._embedder = home, prefix, view, embedder
        self._lock = threading.Lock()
        self._contents: Contents | None = None
        self._groups: dict[str, dict[str, str]] = {}
        self._names: dict[str, str] = {}
        self._collections: dict[str, Any] = {}

    def search(
        self, contents: Contents, vector: Vectors, wanted: Callable[[str], object], count: int
    ) -> Hits:
        """For each wanted label, the ids and cosines of its `count` nearest records."""
        with self._lock:
            try:
                self._follow(contents, afresh=False)
                return self._query(vector, wanted, count)
            except BaseException as error:
                _raise_unless_chroma(error)
            try:
                self._contents, self._collections = None, {}
                self._follow(contents, afresh=True)
                return self._query(vector, wanted, count)
            except BaseException as error:
                _raise_unless_chroma(error)
                raise self._home.failure(error) from error

    def _follow(self, contents: Contents, afresh: bool) -> None:
        if contents is self._contents:
            return
        self._contents, self._groups = None, {}
        records = contents.patterns if self._view == "patterns" else contents.examples
        for key, record in records.items():
            self._groups.setdefault(record.label, {})[key] = record.passage
        names = {
            label: self._prefix + digest(sorted(passages.items()))
            for label, passages in self._groups.items()
        }
        if names != self._names or not self._collections:
            self._names, self._collections = names, {}
            client = self._home.open(self._update, afresh)
            self._collections = {
                label: client.get_collection(name, embedding_function=None)
                for label, name in names.items()
            }
        self._contents = contents

    def _update(self, client: Any) -> bool:
        sizes = {c.name: c.count() for c in _collections(client, self._prefix)}
        stale = [
            label
            for label, name in self._names.items()
            if sizes.get(name) != len(self._groups[label])
        ]
        texts = [text for label in stale for text in self._groups[label].values()]
        if self._view == "masked":
            texts = [mask(text) for text in texts]
        vectors = embed(texts, self._embedder)
        for label in stale:
            ids = list(self._groups[label])
            _fill(client, self._names[label], ids, vectors[: len(ids)])
            vectors = vectors[len(ids) :]
        unused = sizes.keys() - self._names.values()
        for name in unused:
            client.delete_collection(name)
        return bool(stale or unused)

    def _query(self, vector: Vectors, wanted: Callable[[str], object], count: int) -> Hits:
        hits: Hits = {}
        for label in filter(wanted, self._collections):
            found = self._collections[label].query(
                query_embeddings=vector[None],
                n_results=min(count, len(self._groups[label])),
                include=["distances"],
            )
            if not found["ids"][0]:
                raise LookupError(f"the collection for {label} is empty")
            pairs = zip(found["ids"][0], found["distances"][0], strict=True)
            hits[label] = [(key, 1 - distance) for key, distance in pairs]
        return hits


def open_index(folder: Path, view: View, embedder: str) -> Index:
    """The index of the store in `folder`, shared by this process's threads."""
    with _opening:
        return _shared(_saved(folder), view, embedder, identity(embedder), server_url())


def drop_indexes(folder: Path) -> None:
    """Forget the indexes of the store in `folder`."""
    shutil.rmtree(_saved(folder), ignore_errors=True)
    if url := server_url():
        # The store is gone either way, and what a server keeps of it holds no text.
        with suppress(Exception):
            client = Server(url).open(lambda _: False, afresh=False)
            for collection in _collections(client, f"rhetograph-{_saved(folder).name}-"):
                client.delete_collection(collection.name)


def _saved(folder: Path) -> Path:
    return cache_folder("indexes") / digest(str(folder))


@lru_cache(maxsize=8)
def _shared(saved: Path, view: View, embedder: str, identity: str, url: str | None) -> Index:
    name = f"{view}-{identity}"
    home = Server(url) if url else Embedded(saved / name)
    return Index(home, f"rhetograph-{saved.name}-{name}-", view, embedder)


def _collections(client: Any, prefix: str) -> Iterable[Any]:
    return [found for found in client.list_collections() if found.name.startswith(prefix)]


def _fill(client: Any, name: str, ids: Sequence[str], vectors: Vectors) -> None:
    collection = client.get_or_create_collection(
        name, embedding_function=None, configuration=_SEARCH
    )
    step = client.get_max_batch_size()
    for start in range(0, len(ids), step):
        collection.upsert(ids=ids[start : start + step], embeddings=vectors[start : start + step])


def _raise_unless_chroma(error: BaseException) -> None:
    # Chroma's Rust core panics with an exception that isn't an Exception.
    panic = type(error).__name__ == "PanicException"
    if isinstance(error, RhetographError) or not (panic or isinstance(error, Exception)):
        raise error
