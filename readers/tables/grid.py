"""A grid of cells, from a spreadsheet or its export, read as a header and the rows below it."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from statistics import median_low
from typing import Any, NamedTuple

from ...schemas.errors import InputError
from .columns import distinct, loose

SAMPLE = 60
"""How many lines are looked at to find the header."""
# A comment, a phrase that a comma has cut, or a label and its value.
_TITLE = re.compile(r"^#|\t \S|^[^\t]*(?::|\d{4})|^[^\t]*\t[^\t:]*\d{4}[^\t]*$")


class Line(NamedTuple):
    """One record of a grid that isn't wholly blank, and the line it starts on."""

    number: int
    cells: list[str]


Record = tuple[int, dict[str, Any]]
"""A row's line in its file, and its cells by column."""


def find_header(sample: Sequence[Line], names: Collection[str]) -> tuple[int, bool]:
    """The place of the header in `sample`, and whether it holds one of the loose `names`.

    Lines above the header are a title: they are narrower than the table, or name no column.
    """
    extents = [_extent(line.cells) for line in sample]
    wide = [
        place
        for place, line in enumerate(sample[: SAMPLE // 2])
        if len(line.cells) >= (body := median_low(extents[place + 1 :] or [0]))
        and _filled(line) >= min(2, body)
    ]
    first = wide[0] if wide else 0
    if has_name(sample[first], names):
        return first, True
    for place in range(SAMPLE // 2)[: len(sample)]:
        if (place in wide or extents[place] > 1) and _heads(sample, place, names):
            return place, True
    return first, False


def has_name(line: Line, names: Collection[str]) -> bool:
    """Whether a cell of `line` is one of the loose `names`."""
    return any(len(cell) < 200 and loose(cell) in names for cell in line.cells)


def records(
    lines: Iterator[Line], names: Collection[str], file: str, notes: list[str]
) -> Iterator[Record]:
    """The rows under the header. What was passed over is said in `notes`."""
    sample = list(islice(lines, SAMPLE))
    if not sample:
        return
    place, _ = find_header(sample, names)
    header = sample[place]
    if place:
        notes.append(f"Line {header.number} of {file} is the header; what is above it was skipped.")
    columns = distinct(header.cells)
    headed = [bool(cell.strip()) for cell in header.cells]
    for number, cells in chain(sample[place + 1 :], lines):
        if _extent(cells) > len(columns):
            raise InputError(
                f"Line {number} of {file} has {_extent(cells)} cells, but the header on line "
                f"{header.number} has {len(columns)}. Put a cell that holds the separator in "
                "double quotes, or name the extra column."
            )
        if cells == header.cells and len(cells) > 1:
            notes.append(f"Line {number} of {file} repeats the header, and was skipped.")
            continue
        padded = chain(cells, [""] * len(columns))
        kept = zip(columns, padded, headed, strict=False)
        yield number, {name: cell for name, cell, named in kept if named or cell.strip()}


def _extent(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line.cells)


def _heads(sample: Sequence[Line], place: int, names: Collection[str]) -> bool:
    """Whether a line is a header, and not a row in which some cell happens to say "comment"."""
    line = sample[place]
    if not has_name(line, names) or any(has_name(below, names) for below in sample[place + 1 :]):
        return False
    # A line as wide as this one is a title only if it reads like one: "Export, May 2024".
    as_wide = [above for above in sample[:place] if _filled(above) >= _filled(line)]
    titled = all(_TITLE.search("\t".join(above.cells).strip()) for above in as_wide)
    if not titled and (_filled(line) > 1 or place > 3):
        return False
    return not any(re.fullmatch(r"[\d\W]+|.{60,}|.*[.!]", c.strip("# ")) for c in line.cells)
