"""The passages of fetched pages that are worth reading."""

from collections.abc import Iterable

from ...readers.text.passages import passages
from ..evidence import Hit, Page, Skip
from ..index.words import best_of


def best_passages(pages: Iterable[Page], query: str, count: int, skip: Skip) -> list[Hit]:
    """Those that share most words with the query. Room that is left goes to the first ones."""
    hits = [Hit(page, *span) for page in pages if not skip(page) for span in passages(page.text)]
    texts = [f"{hit.page.title or ''} {hit.text}".encode(errors="replace").decode() for hit in hits]
    order = dict.fromkeys([*best_of(texts, query, count), *range(len(hits))])
    return [hits[at] for at in list(order)[:count]]
