"""Workbooks and Parquet files, whose typed cells are turned into what JSON can hold."""

import datetime
import math
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from .columns import distinct
from .extent import check_extent
from .grid import SAMPLE, Line, Record, find_header


def sheet_lines(path: Path, names: Collection[str], notes: list[str]) -> Iterator[Line]:
    """The rows of the first visible sheet with one of `names` as a column, else of the first."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_extent(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                book.get_sheet_by_name(sheet.name)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
        raise InputError(
            f"{path.name} can't be read as a workbook ({error}). "
            "Save it again without a password, or export it as CSV."
        ) from error
    samples = [(s, list(islice(_lines(s), SAMPLE))) for s in sheets if s.start is not None]
    filled = [(sheet, find_header(sample, names)[1]) for sheet, sample in samples if sample]
    if not filled:
        return
    chosen = max(filled, key=lambda pair: pair[1])[0]
    if len(filled) > 1:
        notes.append(f"{path.name} has {len(filled)} sheets; only {chosen.name!r} was read.")
    yield from _lines(chosen)


def parquet_records(path: Path) -> Iterator[Record]:
    """The rows of a Parquet file, a few at a time."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise InputError(
            'Reading Parquet needs the parquet extra: pip install ".[parquet]" in the checkout.'
        ) from error
    try:
        with ParquetFile(path) as file:
            columns = distinct(file.schema_arrow.names)
            batches = file.iter_batches(batch_size=1024)
            rows = (r for b in batches for r in zip(*(c.to_pylist() for c in b), strict=True))
            for number, row in enumerate(rows, 1):
                yield number, dict(zip(columns, map(_plain, row), strict=True))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path.name} can't be read as Parquet ({error}).") from error


def _lines(sheet: Any) -> Iterator[Line]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_shown(cell) for cell in row]
        if any(cell.strip() for cell in cells):
            yield Line(number, cells)


def _shown(cell: object) -> str:
    """A cell as a spreadsheet shows it: 7, not 7.0."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    return str(cell)


def _plain(cell: Any) -> Any:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, dict):
        return {str(key): _plain(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return [_plain(value) for value in cell]
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
