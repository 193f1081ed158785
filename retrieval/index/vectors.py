"""Embeddings, kept on disk by embedder and text so that no stored text is embedded twice."""

import hashlib
import math
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...schemas.errors import StoreError
from ...schemas.home import cache_folder
from ..store import files
from .embedders import Vectors, encode, identity, prefixes

_CHUNK = 256
_QUIET_SECONDS = 5
# What SQLite says of a file that is no sound cache. A full or failing disk has other codes.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def embed(texts: Sequence[str], embedder: str, *, passages: bool = False) -> Vectors:
    """One row of unit length for each text. Long jobs show progress on stderr, and resume.

    An example is compared with texts like itself, so only `passages` differ from a query.
    """
    texts = [prefixes(embedder)[passages] + text for text in texts]
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    path = cache_folder("embeddings") / "v1" / identity(embedder) / "vectors.sqlite3"
    if not os.access(next(each for each in path.parents if each.exists()), os.W_OK):
        return _read_only(path, texts, embedder)
    with files.writing(path.parent):
        try:
            return _mending(path, texts, embedder)
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"Can't keep embeddings in {path.parent}: {error}. Check its permissions and free "
                "space. Those made so far are kept."
            ) from error


def embed_query(text: str, embedder: str) -> Vectors:
    """The vector of a text that is being judged. It is not written to disk."""
    return _query(text, embedder, identity(embedder))


@lru_cache(maxsize=1024)
def _query(text: str, embedder: str, identity: str) -> Vectors:
    return encode([prefixes(embedder)[0] + text], embedder)[0]


def _mending(path: Path, texts: Sequence[str], embedder: str) -> Vectors:
    try:
        return _through(path, texts, embedder)
    except sqlite3.DatabaseError as error:
        # The low byte is the primary code. Python's own errors, as for bad UTF-8, carry none.
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGED:
            raise
    path.unlink(missing_ok=True)
    return _through(path, texts, embedder)


def _read_only(path: Path, texts: Sequence[str], embedder: str) -> Vectors:
    """What the cache has is used, and the rest is worked out and not kept."""
    found: dict[str, Vectors] = {}
    address = f"{path.absolute().as_uri()}?immutable=1&mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as cache:
        found = _cached(cache, texts)
    if missing := [text for text in dict.fromkeys(texts) if text not in found]:
        found.update(zip(missing, encode(missing, embedder), strict=True))
    return np.stack([found[text] for text in texts])


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _cached(cache: sqlite3.Connection, texts: Sequence[str]) -> dict[str, Vectors]:
    found: dict[str, Vectors] = {}
    for text in dict.fromkeys(texts):
        row = cache.execute("SELECT vector, checksum FROM vectors WHERE key = ?", [_key(text)])
        vector, checksum = row.fetchone() or (None, None)
        if isinstance(vector, bytes) and zlib.crc32(vector) == checksum:
            found[text] = np.frombuffer(vector, dtype=np.float32)
    return found


def _through(path: Path, texts: Sequence[str], embedder: str) -> Vectors:
    with closing(sqlite3.connect(path)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector, checksum)")
        found = _cached(cache, texts)
        # Texts of like length share a batch with little padding.
        missing = sorted((text for text in dict.fromkeys(texts) if text not in found), key=len)
        reported = -math.inf
        for start in range(0, len(missing), _CHUNK):
            if len(missing) > _CHUNK and time.monotonic() - reported > _QUIET_SECONDS:
                reported = time.monotonic()
                print(f"embedding texts, once: {start:,} of {len(missing):,}", file=sys.stderr)
            chunk = missing[start : start + _CHUNK]
            found.update(zip(chunk, encode(chunk, embedder), strict=True))
            blobs = [(_key(text), found[text].tobytes()) for text in chunk]
            with cache:
                cache.executemany(
                    "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)",
                    [(key, blob, zlib.crc32(blob)) for key, blob in blobs],
                )
    return np.stack([found[text] for text in texts])
