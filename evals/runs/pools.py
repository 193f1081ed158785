"""A benchmark's pooled evidence, as a library."""

from collections import defaultdict
from typing import Any

from ...retrieval.evidence import Page
from ...retrieval.library.library import Library
from ..datasets.claims import LEFT_OUT
from ..datasets.items import Item, Pool


def pooled_library(pool: Pool) -> str:
    """The name of the library that holds it, which is filled the first time."""
    pieces: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for source, title, text in pool.read():
        pieces[source, title].add(text.strip())
    library = Library(f"pool-{pool.name}")
    # Sorted, so that no piece's place gives away whose evidence it is.
    library.add_pages(
        Page("\n\n".join(sorted(texts)), source, title) for (source, title), texts in pieces.items()
    )
    return library.name


def left_out(item: Item) -> dict[str, Any]:
    """The option that keeps a row from the source that it must do without."""
    return {"exclude": [item.columns[LEFT_OUT]]} if LEFT_OUT in item.columns else {}
