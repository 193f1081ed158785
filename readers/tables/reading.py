"""A user's file of many items, read as rows whatever its format."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...schemas.errors import InputError
from ..text.decoding import find_encoding
from . import delimited, grid
from .columns import TEXT_NAMES, loose
from .json_rows import json_records
from .sheets import parquet_records, sheet_lines

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_DELIMITED = (".csv", ".tsv", ".tab")
_PLAIN = (".txt", ".text", "")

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

    def __init__(self, path: str | os.PathLike[str], expect: Iterable[str | None] = ()) -> None:
        self.path = Path(path).expanduser()
        self.notes: list[str] = []
        """What the user should know of how the file was read, such as a skipped title."""
        names = {loose(name) for name in expect if name} or set(map(loose, TEXT_NAMES))
        if not self.path.is_file():
            fault = "isn't a regular file" if self.path.exists() else "doesn't exist"
            raise InputError(f"{path} {fault}. Give the path of a saved file.")
        columns: dict[str, None] = {}
        self._length = 0
        try:
            self._read = _reader(self.path, names)
            for _, cells in self._read(self.notes):
                columns.update(dict.fromkeys(cells))
                self._length += 1
        except OSError as error:
            raise InputError(f"{path} can't be read: {error.strerror}.") from error
        if not self._length:
            raise InputError(f"{path} has no rows. It needs a header and at least one row.")
        self.columns = tuple(columns)
        del self.notes[5:]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        for number, (line, cells) in enumerate(self._read([]), 1):
            yield Row(number, line, cells)


def _reader(path: Path, names: Collection[str]) -> _Reader:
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
        encoding = find_encoding(file, path.name)
    if suffix in _JSON:
        return lambda _: json_records(path, encoding, names)
    if suffix in _PLAIN and not delimited.is_tab_separated(path, encoding, names):
        return lambda _: _plain_records(path, encoding)
    dialect = delimited.find_dialect(path, encoding, names)
    return lambda n: grid.records(delimited.lines(path, encoding, dialect), names, path.name, n)


def _plain_records(path: Path, encoding: str) -> Iterator[grid.Record]:
    with path.open(encoding=encoding) as file:
        for number, line in enumerate(file, 1):
            if text := line.strip("\x1a").strip():
                yield number, {"text": text}
