"""A LangChain retriever or search tool as a source."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..evidence import Hit, Page, Skip, SourceError
from .picking import best_passages

# Tools return their failures, and their lack of results, as text.
_FAILURE = re.compile(r"\w*(?:Error|Exception)\b[(:]")
_NOTHING = re.compile(r"No (?:good )?(?:\w+ )?(?:search )?results?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Retriever:
    """Anything whose `invoke` takes a query, and gives documents, rows of results or a text."""

    name: str
    runnable: Any

    def search(self, query: str, count: int, skip: Skip) -> list[Hit]:
        return best_passages(pages_in(self.runnable.invoke(query), self.name), query, count, skip)


def pages_in(reply: Any, name: str) -> list[Page]:
    """The pages in what a tool returned. Raises `SourceError` if that tells of a failure."""
    return [page for each in _results(reply) if (page := _page(each, name))]


def _page(result: Any, name: str) -> Page | None:
    if isinstance(result, str | int | float | list | None):
        return Page(str(result), name) if result else None
    if isinstance(result, Mapping):
        about: Any = result
        text = _first(about, "raw_content", "page_content", "content", "text", "snippet")
    else:
        about, text = result.metadata, result.page_content
    title = _first(about, "title", "Title")
    # Tavily's retriever can put a model's answer first, and that is no evidence.
    if not text or title == "Suggested Answer":
        return None
    source = _first(about, "source", "url", "link") or name
    date = _first(about, "date", "published_date", "publishedDate", "Published")
    return Page(text, source, title, date, whole=not text.rstrip().endswith(("...", "…")))


def _results(reply: Any) -> list[Any]:
    if isinstance(reply, str):
        if _FAILURE.match(reply):
            raise SourceError(reply)
        # Some tools give their rows as JSON, and some as Python prints them.
        for parse in (json.loads, ast.literal_eval) if reply.startswith(("[", "{")) else ():
            with suppress(ValueError, SyntaxError):
                return _results(parse(reply))
        return [] if _NOTHING.match(reply) else [reply]
    if isinstance(reply, Mapping):
        if reply.get("error"):
            raise SourceError(str(reply["error"]))
        return list(reply.get("results", [reply]))
    return list(reply or ())


def _first(fields: Mapping[str, Any], *names: str) -> str | None:
    return next((str(fields[name]) for name in names if fields.get(name)), None)
