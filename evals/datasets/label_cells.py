"""Finding the labels in a table: in one column, several to a cell, or in columns of 0 and 1."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...readers.tables import columns as cols
from ...schemas.errors import InputError

LABEL_NAMES = (
    *("label", "labels", "gold", "gold_label", "class", "category", "categories", "annotation"),
    *("fallacy", "fallacy_type", "stance", "strategies", "techniques", "tags"),
)
_YES = {"1", "1.0", "true", "yes", "y", "x"}
_NO = {"0", "0.0", "false", "no", "n"}

Cells = dict[str, Any]


class Labelled(NamedTuple):
    """What a row says: the labels that apply, and those that it leaves open."""

    names: list[str]
    unknown: list[str]


def read_labels(
    rows: Sequence[Cells], columns: Sequence[str], named: Sequence[str]
) -> tuple[list[Labelled | None], list[str]]:
    """Each row's labels, or None where it has none, and the columns that they were read from."""
    chosen = [cols.named_column(columns, name) for name in named]
    if not chosen and (found := cols.find_column(columns, LABEL_NAMES)):
        chosen = [found]
    chosen = chosen or [column for column in columns if _is_flag(rows, column)]
    if not chosen:
        raise InputError(
            f"Can't tell which column holds the label. The columns beside the text are: "
            f"{cols.listed(columns) or 'none'}. Name it with --label-column, or add one."
        )
    first = chosen[0]
    generic = cols.loose(first) in map(cols.loose, LABEL_NAMES[:8])
    if len(chosen) == 1 and (generic or not _is_flag(rows, first)):
        return _named([row.get(first) for row in rows]), chosen
    for column in chosen:
        for number, row in enumerate(rows, 1):
            if (odd := _flag(row, column)) not in _YES | _NO:
                raise InputError(
                    f"The label columns must each hold 0 and 1, and {column!r} holds {odd[:40]!r} "
                    f"in row {number}. Mend that cell, or name the columns with --label-column."
                )
    return _flagged(rows, chosen), chosen


def listed(cell: Any) -> list[str]:
    """The strings in a cell, which may be a list or a list written as JSON."""
    parsed = _parsed(cell)
    texts = map(cols.cell_text, parsed if isinstance(parsed, list) else [parsed])
    return [text.strip() for text in texts if text.strip()]


def _parsed(cell: Any) -> Any:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        # pandas writes lists with Python's quotes.
        for written in (cell, cell.replace("'", '"')):
            with suppress(ValueError):
                return json.loads(written)
    return cell


def _named(cells: list[Any]) -> list[Labelled | None]:
    lists = [listed(cell) for cell in cells]
    is_list = [isinstance(_parsed(cell), list) for cell in cells]
    return [
        Labelled(names, []) if names or explicit else None
        for names, explicit in zip(lists, is_list, strict=True)
    ]


def separated(labelled: list[Labelled]) -> list[Labelled]:
    """A user's own labels, split where a cell holds several, each in its commonest spelling."""

    def split(names: list[str], marks: str) -> list[str]:
        return [part.strip() for name in names for part in re.split(marks, name) if part.strip()]

    whole = {part.casefold() for row in labelled for part in split(row.names, "[;|\n]")}
    # A comma may belong to a name. It separates only if what it joins also stands alone.
    commas = any(p.casefold() in whole for name in whole if "," in name for p in split([name], ","))
    marks = "[;|\n,]" if commas else "[;|\n]"
    rows = [Labelled(split(row.names, marks), split(row.unknown, marks)) for row in labelled]
    spellings = Counter(name for row in rows for name in (*row.names, *row.unknown))
    spelled = {name.casefold(): name for name, _ in reversed(spellings.most_common())}
    rows = [
        Labelled(*(list(dict.fromkeys(spelled[n.casefold()] for n in names)) for names in row))
        for row in rows
    ]
    if any(len(row.names) > 1 for row in rows):
        return [Labelled([n for n in r.names if n.casefold() != "none"], r.unknown) for r in rows]
    return rows


def _flag(row: Cells, column: str) -> str:
    return cols.cell_text(row.get(column)).strip().casefold() or "0"


def _is_flag(rows: Sequence[Cells], column: str) -> bool:
    """A stray cell doesn't count, so that it is reported and its column isn't just passed over."""
    values = [_flag(row, column) for row in rows]
    strays = sum(value not in _YES | _NO for value in values)
    return strays <= max(len(values) > 4, len(values) // 50) and not _YES.isdisjoint(values)


def _flagged(rows: Sequence[Cells], columns: list[str]) -> list[Labelled | None]:
    def blank(row: Cells, column: str) -> bool:
        return not cols.cell_text(row.get(column)).strip()

    # Where a column has zeros, a blank wasn't judged. Where it has only ticks, a blank is a no.
    zeros = {c for c in columns if any(not blank(r, c) and _flag(r, c) in _NO for r in rows)}
    found: list[Labelled | None] = []
    for row in rows:
        names = [column for column in columns if _flag(row, column) in _YES]
        open_ = [column for column in columns if column in zeros and blank(row, column)]
        if zeros and all(blank(row, column) for column in columns):
            found.append(None)
        else:
            found.append(Labelled(names or [f"not {columns[0]}"] * (len(columns) == 1), open_))
    return found
