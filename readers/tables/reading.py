"""A user's file of many items, read as rows whatever its format."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...schemas.errors import InputError
from ..text.decoding import find_encoding, undecodable
from . import delimited, grid
from .columns import TEXT_NAMES, find_column, loose, no_text_column, text_column
from .json_rows import json_records
from .sheets import parquet_records, sheet_lines

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_DELIMITED = (".csv", ".tsv", ".tab")
_PLAIN = (".txt", ".text", "")

_PHRASE = 2

_Reader = Callable[[list[str]], Iterator[grid.Record]]


class Row(NamedTuple):
    """One row: its place among the rows (from 1), its line in the file, and its cells."""

    number: int
    line: int
    cells: dict[str, Any]


class Table:
    """The rows of a file, read afresh and one at a time whenever the table is iterated.

    Opening reads the file through once, so every fault is an `InputError` before any row is used.
    Cells of CSV, workbooks and plain text are strings; JSON and Parquet keep their own types, and
    a row may lack a column. `expect` holds the column names by which the header is recognised.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        expect: Iterable[str | None] = (),
        encoding: str | None = None,
    ) -> None:
        self.path = Path(path).expanduser()
        self.notes: list[str] = []
        """What the user should know of how the file was read, such as a skipped title."""
        names = {loose(name) for name in expect if name} or set(map(loose, TEXT_NAMES))
        if not self.path.is_file():
            fault = "isn't a regular file" if self.path.exists() else "doesn't exist"
            raise InputError(f"{path} {fault}. Give the path of a saved file.")
        self._prose: dict[str, int] = {}
        self._length = 0
        try:
            self._read = _reader(self.path, names, encoding, self.notes)
            for _, cells in self._read(self.notes):
                for column, cell in cells.items():
                    if self._prose.setdefault(column, 0) < _PHRASE:
                        self._prose[column] = max(self._prose[column], _wordiness(cell))
                self._length += 1
        except OSError as error:
            raise InputError(f"{path} can't be read: {error.strerror}.") from error
        except UnicodeError as error:
            codec = getattr(error, "encoding", "utf-8").replace("charmap", encoding or "cp1252")
            raise undecodable(self.path.name, codec, error) from None
        if not self._length:
            raise InputError(f"{path} has no rows. It needs a header and at least one row.")
        self.columns = tuple(self._prose)
        del self.notes[5:]

    def text_column(self, name: str | None = None, besides: Collection[str | None] = ()) -> str:
        """The column called `name`, or else the one whose heading and cells say it is the text."""
        columns = [column for column in self.columns if column not in besides]
        best = max((self._prose[column] for column in columns), default=0)
        # A column of counts may be headed "comments", and one of kinds "content".
        likely = [c for c in columns if self._prose[c] >= best or loose(c) == "text"]
        if name is None and len(likely) < len(columns):
            if found := find_column(likely, TEXT_NAMES):
                return found
            raise no_text_column(columns)
        return text_column(columns, name)

    def chosen(self, column: str, asked: str | None) -> list[str]:
        """A note that names the text's column, unless that goes without saying."""
        plain = asked or loose(column) == "text"
        return [] if plain else [f"The text of {self.path.name} is its column {column!r}."]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        for number, (line, cells) in enumerate(self._read([]), 1):
            yield Row(number, line, cells)


def _wordiness(cell: Any) -> int:
    """0 without letters, 1 for a single word or code, and 2 for a phrase."""
    if not (isinstance(cell, str) and re.search(r"[^\W\d_]", cell)):
        return 0
    return _PHRASE if re.search(r"[^\W\d_]\W*\s\W*[^\W\d_]|[\u0e00-\uffff]{4}", cell) else 1


def _reader(path: Path, names: Collection[str], given: str | None, notes: list[str]) -> _Reader:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return lambda _: parquet_records(path)
    if suffix not in _WORKBOOKS + _JSON + _DELIMITED + _PLAIN:
        raise InputError(
            f"Can't read rows from a {suffix} file. "
            "Use .csv, .tsv, .jsonl, .json, .xlsx, .parquet, or .txt with one item a line."
        )
    with path.open("rb") as file:
        if suffix in _WORKBOOKS or file.read(4) == b"PK\x03\x04":
            return lambda n: grid.records(sheet_lines(path, names, n), names, path.name, n)
        encoding, guessed = find_encoding(file, path.name, given)
    notes += guessed
    if suffix in _JSON:
        return lambda n: json_records(path, encoding, names, n)
    if suffix in _PLAIN and not delimited.is_tab_separated(path, encoding, names):
        return lambda _: _plain_records(path, encoding)
    dialect = delimited.find_dialect(path, encoding, names)
    return lambda n: grid.records(delimited.lines(path, encoding, dialect), names, path.name, n)


def _plain_records(path: Path, encoding: str) -> Iterator[grid.Record]:
    with path.open(encoding=encoding) as file:
        for number, line in enumerate(file, 1):
            if text := line.strip("\x1a").strip():
                yield number, {"text": text}
