"""The slim output: the user's columns, the label, the status and a column for each probability.

Its columns are known only once the rows are, so it is written whole, to a CSV or a workbook.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from ..readers.tables.reading import Table
from ..schemas.errors import InputError, RhetographError
from . import formats
from .journal import Record

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
# What XML can't hold or would alter, and text that already looks like a workbook's escape for it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Row = Sequence[Any]


def slim_rows(records: Callable[[], Iterable[Record]], layout: formats.Layout) -> Iterator[Row]:
    """The header, then a row for each record. A probability that wasn't given is left empty."""
    labels = sorted({label for each in records() for label in each.get("probabilities") or ()})
    keys = layout["result"]
    if "label" in keys and "labels" in keys:
        several = any(each.get("labels") is not None for each in records())
        keys = [key for key in keys if key != ("label" if several else "labels")]
    ours = [*keys, *(f"p_{label}" for label in labels)]
    yield [*formats.apart_from(ours, layout["input"]), *ours]
    for record in records():
        theirs = (formats.as_text(record["input"].get(name)) for name in layout["input"])
        results = (record.get(key) for key in keys)
        yield [
            *theirs,
            *("; ".join(each) if isinstance(each, list) else each for each in results),
            *map((record.get("probabilities") or {}).get, labels),
        ]


def write_csv(rows: Iterable[Row], file: BinaryIO) -> None:
    file.writelines(chain([formats.BYTE_ORDER_MARK], map(formats.csv_line, rows)))


def write_workbook(rows: Iterator[Row], file: BinaryIO) -> None:
    """Strings are marked as text, so that none is a formula, now or when its cell is edited."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("results")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _escaped(value))
        text.data_type, text.number_format = "s", "@"
        return text if value else None

    header = next(rows)
    if len(header) > _MOST_COLUMNS:
        raise RhetographError(f"A sheet holds {_MOST_COLUMNS:,} columns. Write a .csv instead.")
    for row in chain([header], rows):
        sheet.append([cell(value) for value in row])
    book.save(file)


def check_fits_a_workbook(table: Table) -> None:
    """Raise `InputError` for what a workbook would cut short."""
    if len(table) > _MOST_ROWS:
        raise InputError(f"A sheet holds {_MOST_ROWS:,} rows. Write a .csv with --slim instead.")
    for row in table:
        for column, value in row.cells.items():
            # Excel counts UTF-16 units, of which an emoji takes two.
            if len(_escaped(formats.as_text(value)).encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
                raise InputError(
                    f"Row {row.number} has more in {column!r} than the {_MOST_CHARACTERS:,} "
                    "characters that a workbook's cell holds. Write a .csv with --slim instead."
                )


def _escaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
