"""The rows in a JSON file that is one object: an API's answer, an export, or pandas' table."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from ..conversations.chats import joined
from .columns import listed, loose

_DEEPEST = 3
_USUAL = {"data", "results", "items", "rows", "records", "messages"}


def rows_in(item: Any, names: Collection[str], path: Path, notes: list[str]) -> list[Any]:
    """The rows that `item` holds, or else `item` as the one row. Doubt is an `InputError`."""
    if not isinstance(item, dict):
        return [item]
    if rows := _frame(item, names):
        return rows
    own = [key for key, cell in item.items() if isinstance(cell, str) and loose(key) in names]
    arrays = dict(_arrays(item, "", _DEEPEST))
    texts = {key: rows for key, rows in arrays.items() if any(_has_text(x, names) for x in rows)}
    if own and (not texts or path.suffix.lower() != ".json"):
        return [item]
    # "message": "Success" beside "data" is an API's envelope, and no text.
    envelope = own == ["message"] and {key.partition(".")[0] for key in texts} <= _USUAL
    choices = [*(() if envelope else own), *(texts or arrays)]
    if len(choices) > 1:
        raise InputError(
            f"Can't tell where the rows of {path.name} are. They could be in: {listed(choices)}. "
            "Save a file with only the array that you mean."
        )
    if not choices:
        return [item]
    if len(arrays) > 1 or own:
        notes.append(f"The rows of {path.name} were read from {choices[0]!r}.")
    return arrays[choices[0]]


def with_pieces_joined(row: dict[str, Any]) -> dict[str, Any]:
    """A row whose text is a chat's list of formatted pieces gets it as one string."""
    pieces = row.get("text")
    if isinstance(pieces, list) and any(isinstance(piece, dict) for piece in pieces):
        with suppress(LookupError, TypeError):
            return row | {"text": joined(pieces)}
    return row


def _frame(item: dict[str, Any], names: Collection[str]) -> list[Any]:
    """The shapes of pandas' `to_json` and `to_dict`."""
    cells: list[Any] = list(item.values())
    with suppress(LookupError, TypeError, ValueError):
        if item.keys() <= {"columns", "index", "data"}:
            return [dict(zip(item["columns"], row, strict=True)) for row in item["data"]]
    if cells and all(isinstance(cell, dict) and cell.keys() == cells[0].keys() for cell in cells):
        if _has_text(cells[0], names):
            return cells
        if _has_text(item, names) or all(key.isdigit() for key in cells[0]):
            return [{column: cell[key] for column, cell in item.items()} for key in cells[0]]
    if len(cells) > 1 and all(isinstance(c, list) and len(c) == len(cells[0]) for c in cells):
        rows = [dict(zip(item, row, strict=True)) for row in zip(*cells, strict=True)]
        if not any(isinstance(cell, dict) for row in rows for cell in row.values()):
            return rows
    return []


def _arrays(item: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, cell in item.items():
        if isinstance(cell, list) and cell:
            yield prefix + key, cell
        elif isinstance(cell, dict) and depth > 1:
            yield from _arrays(cell, f"{prefix}{key}.", depth - 1)


def _has_text(row: Any, names: Collection[str]) -> bool:
    return isinstance(row, dict) and any(loose(key) in names for key in row)
