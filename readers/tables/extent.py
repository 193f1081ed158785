"""How far a workbook's cells reach. calamine makes room for every cell up to the farthest."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import is_zipfile

from ...schemas.errors import InputError
from ..archives import opened

MAX_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 10_000_000

# A cell that closes itself has only a style, and is ignored.
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,4})(\d{1,9})["'][^<>]*(?<!/)>""")


def check_extent(path: Path) -> None:
    """Raises `InputError` for a workbook that would take gigabytes to open."""
    if not is_zipfile(path):
        return
    damaged = f"{path.name} can't be read as a workbook. Save it again, or export it as CSV."
    with path.open("rb") as file, opened(file, path.name, MAX_UNPACKED_BYTES, damaged) as archive:
        for part in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml|content\.xml", part):
                continue
            rows = columns = 0
            with archive.open(part) as sheet:
                for row, column in (
                    _open_document(sheet) if part == "content.xml" else _excel(sheet)
                ):
                    rows, columns = max(rows, row), max(columns, column)
                    if rows * columns > MOST_CELLS:
                        raise InputError(
                            f"A sheet of {path.name} reaches row {rows:,} and column {columns:,}, "
                            f"and the limit is {MOST_CELLS:,} cells. Delete any stray cell far "
                            "from the table, or export it as CSV."
                        )


def _excel(sheet: IO[bytes]) -> Iterator[tuple[int, int]]:
    chunk = b""
    while more := sheet.read(1 << 20):
        chunk = chunk[-500:] + more
        if cells := _CELL.findall(chunk):
            letters = max({each for each, _ in cells}, key=lambda each: (len(each), each))
            column = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))
            yield max(int(row) for _, row in cells), column


def _open_document(content: IO[bytes]) -> Iterator[tuple[int, int]]:
    import lxml.etree as etree

    def times(element: Any) -> int:
        return next((int(n) for key, n in element.items() if str(key).endswith("-repeated")), 1)

    row = 0
    tags = ("{*}table", "{*}table-row")
    for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
        if element.tag.endswith("}table"):
            row = 0
            continue
        row, column = row + times(element), 0
        for cell in element:
            column += times(cell)
            if len(cell):
                yield row, column
        element.clear()
