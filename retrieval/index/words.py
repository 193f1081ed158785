"""Search by words, with SQLite's BM25. It finds the names and numbers that embeddings blur."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from ...schemas.errors import StoreError
from ..store import files

# Each passage of a part, as its id and its words.
Rows = Callable[[str], Iterable[tuple[str, str]]]

_TABLES = """
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(text, id UNINDEXED, tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS parts (part PRIMARY KEY, first, last);
"""
_COMMON = re.compile(
    "an?|the|and|or|but|if|of|in|on|at|to|for|from|by|with|as|is|are|was|were|be|been|being|it|its|"
    "this|that|these|those|he|she|they|we|you|i|his|her|their|our|has|have|had|do|does|did|not|no|"
    "than|then|there|which|who|whom|what|when|while|so|also|into|about|can|could|would|will|s|t"
)
_MOST_TERMS = 32


def keywords(text: str) -> list[str]:
    """The words of `text` that are worth searching for, each once, in their order."""
    words = {word.casefold(): word for word in re.findall(r"[^\W_]+", text)}
    return [word for key, word in words.items() if not _COMMON.fullmatch(key)][:_MOST_TERMS]


def best_of(texts: Sequence[str], query: str, count: int) -> list[int]:
    """The places of the `count` texts that share most with the query. Nothing is kept."""
    with closing(sqlite3.connect(":memory:")) as index:
        _follow(index, ["all"], lambda _: ((str(at), text) for at, text in enumerate(texts)))
        return [int(key) for key in _matching(index, query, count)]


def best_in(path: Path, parts: Collection[str], rows: Rows, query: str, count: int) -> list[str]:
    """The best ids in the index at `path`, which is first made to hold exactly these parts."""

    def search() -> list[str]:
        with closing(sqlite3.connect(path)) as index:
            _follow(index, parts, rows)
            return _matching(index, query, count)

    with files.writing(path.parent):
        try:
            return search()
        except (sqlite3.DatabaseError, UnicodeError):
            path.unlink(missing_ok=True)
        try:
            return search()
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"Can't keep an index in {path.parent}: {error}. Check its permissions and free "
                "space. The library itself is unharmed."
            ) from error


def _follow(index: sqlite3.Connection, parts: Collection[str], rows: Rows) -> None:
    index.executescript(_TABLES)
    held = {part: span for part, *span in index.execute("SELECT part, first, last FROM parts")}
    with index:
        for part in held.keys() - parts:
            index.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", held[part])
            index.execute("DELETE FROM parts WHERE part = ?", [part])
        last = max((span[1] for span in held.values()), default=0)
        for part in sorted(set(parts) - held.keys()):
            new = [(at, text, key) for at, (key, text) in enumerate(rows(part), last + 1)]
            index.executemany("INSERT INTO words (rowid, text, id) VALUES (?, ?, ?)", new)
            index.execute("INSERT INTO parts VALUES (?, ?, ?)", [part, last + 1, last + len(new)])
            last += len(new)


def _matching(index: sqlite3.Connection, query: str, count: int) -> list[str]:
    # Quoted, so that no word of a claim is taken for an operator.
    if not (terms := " OR ".join(f'"{word}"' for word in keywords(query))):
        return []
    found = index.execute(
        "SELECT id FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?", [terms, count]
    )
    return [key for (key,) in found]
