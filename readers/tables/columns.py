"""Finding a column by a loose name, and reading its cells as text."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from ...schemas.errors import InputError

TEXT_NAMES = (
    *("text", "comment", "content", "body", "message", "tweet", "post", "sentence", "argument"),
    *("review", "statement", "article", "texts", "comments", "full_text", "comment_text"),
    *("comment_body", "tweet_text", "post_text", "message_text", "review_text", "article_text"),
)


def loose(name: str) -> str:
    """`name` without its case, spaces and punctuation: "Comment Text" matches "comment_text"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def find_column(columns: Sequence[str], names: Iterable[str]) -> str | None:
    """The column that goes by the first of `names`, else by one of the others, else None.

    Raises `InputError` when several columns fit equally well.
    """
    first, *others = names
    for wanted in ({loose(first)}, {loose(name) for name in others}):
        found = [c for c in columns if loose(re.sub(r" \(\d+\)$", "", c)) in wanted]
        if len(found) > 1:
            raise InputError(
                f"Several columns could be the {first} column: {listed(found)}. "
                "Name the one to read, or rename the others."
            )
        if found:
            return found[0]
    return None


def named_column(columns: Sequence[str], name: str) -> str:
    """The column that the user called `name`. Raises `InputError`, listing them, if none is."""
    found = name if name in columns else find_column(columns, [name])
    if found is None:
        raise InputError(f"There is no column {name!r}. The columns are: {listed(columns)}.")
    return found


def text_column(columns: Sequence[str], name: str | None = None) -> str:
    """The column called `name`, or without one the column that obviously holds the text."""
    if name is not None:
        return named_column(columns, name)
    if found := find_column(columns, TEXT_NAMES):
        return found
    # A lone heading that reads like a sentence is the first item of a file without a header.
    if len(columns) == 1 and re.fullmatch(r"[\w-]+( [\w-]+)?", columns[0]):
        return columns[0]
    raise no_text_column(columns)


def no_text_column(columns: Sequence[str]) -> InputError:
    return InputError(
        f"Can't tell which column holds the text. The columns are: {listed(columns)}. "
        "Name it with --text-column, or add a header row if the file has none."
    )


def cell_text(cell: Any) -> str:
    """A cell as text, with plain line breaks: empty when missing, JSON when it isn't a string."""
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    return "" if cell is None else json.dumps(cell, ensure_ascii=False)


def distinct(header: Sequence[str]) -> list[str]:
    """A name of its own for each cell of a header, blank and repeated ones included."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        base = name = cell.strip().strip("\ufeff") or f"column {place}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def listed(columns: Sequence[str]) -> str:
    """Columns as they are shown in a message."""
    shown = ", ".join(repr(c if len(c) <= 60 else c[:59] + "…") for c in columns[:40])
    return shown + (f" and {len(columns) - 40} more" if len(columns) > 40 else "")
