"""What every source of evidence gives: places in pages."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..schemas.errors import RhetographError


@dataclass(frozen=True, eq=False)
class Page:
    """A document, or as much of one as a source returned."""

    text: str
    source: str
    title: str | None = None
    date: str | None = None
    # False for a search engine's snippet, which may stop before the page's own verdict.
    whole: bool = True


class Hit(NamedTuple):
    """A passage that a search found."""

    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


Skip = Callable[[Page], bool]


class Source(Protocol):
    """A library, an online service or a retriever."""

    @property
    def name(self) -> str: ...

    def search(self, query: str, count: int, skip: Skip) -> list[Hit]:
        """At most `count` passages, best first, from pages that aren't to be skipped."""
        ...


class SourceError(RhetographError):
    """A source that could not be searched. That is not the same as finding nothing."""
