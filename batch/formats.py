"""How a record is written as a line of JSONL or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

from .journal import Record

# It is how Excel knows UTF-8.
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_USAGE = ("calls", "input_tokens", "cached_tokens", "output_tokens", "seconds", "cost_usd")
# Spreadsheets look past leading blanks, and some take the full-width signs as well.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\u200b\ufeff]*[=+\-@＝＋－＠]")
_NEGATIVE = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")
# Legal inside JSON strings, but many line readers break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Layout(TypedDict):
    """The columns of a CSV: the input's own, then the result's. JSONL has no layout."""

    input: Sequence[str]
    result: Sequence[str]


def header(layout: Layout | None) -> bytes:
    """What a file starts with."""
    if layout is None:
        return b""
    ours = [name for key in layout["result"] for name in (_USAGE if key == "usage" else [key])]
    return BYTE_ORDER_MARK + csv_line(["row", *apart_from(["row", *ours], layout["input"]), *ours])


def apart_from(ours: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The names of the input's columns, with `input_` before any that is one of `ours`."""
    taken = {*ours, *columns}
    theirs: list[str] = []
    for name in columns:
        if name in ours:
            while name in taken:
                name = f"input_{name}"
        taken.add(name)
        theirs.append(name)
    return theirs


def line(record: Record, layout: Layout | None) -> bytes:
    """The record as one row of the file."""
    if layout is None:
        return _encoded(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
    cells = [record["row"], *(record["input"].get(name) for name in layout["input"])]
    for key in layout["result"]:
        value = record.get(key)
        if key == "usage":
            cells += [(value or {}).get(name) for name in _USAGE]
        elif key == "warnings":
            cells.append(" ".join(value or []))
        else:
            cells.append(value)
    return csv_line(cells)


def csv_line(cells: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(map(_inert, cells))
    return _encoded(text.getvalue())


def as_text(cell: Any) -> str:
    """A string as it is, nothing as an empty one, and anything else as JSON."""
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def _inert(cell: Any) -> str:
    """A cell that a spreadsheet shows and doesn't run."""
    text = as_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def _encoded(text: str) -> bytes:
    # Half an emoji, which JSON input can hold, is written as the escape it came as.
    return text.encode(errors="backslashreplace")
