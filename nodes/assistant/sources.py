"""What the host's search tools returned, cut down to the sentences that bear on the query."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from langchain_core.messages import ToolMessage

from ...readers.text.passages import sentences
from ...retrieval.evidence import Page, SourceError
from ...retrieval.index.words import best_of
from ...retrieval.sources.retrievers import pages_in
from .pasted import LINK, links_in
from .thread import text_of
from .toolbox import NOTHING_FOUND, documents_in, source_of

_MOST_SOURCES = 5
_SHOWN_WHOLE = 500
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\S\n]*\S[^\n]*)*")
_ROWS = re.compile(r'\[\s*\{|\{(?!.*"results":\s*\[\s*\])', re.S)
_RATING = re.compile(
    r"\b(?:verdict|rating|ruling|conclusion|we rate)\b|^\W*(?:fact|reality):", re.I
)
_DECIDING = re.compile(
    r"\b(?:false|untrue|true|myth|hoax|misleading|baseless|wrong|debunk\w*|however|but|in fact"
    r"|in reality|no|not|never)\b|n['’]t\b",
    re.I,
)


class Source(NamedTuple):
    name: str
    text: str
    query: str
    links: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        quotes = " … ".join(f"“{' '.join(each.split())}”" for each in _excerpts(self))
        yield f"- {' '.join(self.name.split())}: {quotes}"
        yield from (f"- {link}" for link in self.links)


def sources_in(message: ToolMessage, query: str) -> list[Source] | None:
    """The results that share a word with `query`. None if the search failed."""
    if message.status == "error":
        return None
    tool, text = message.name or "search", text_of(message).strip()
    if documents := documents_in(message.artifact):
        found = [Source(source_of(each) or tool, each.page_content, query) for each in documents]
    else:
        try:
            pages = [] if text in ("", "null", NOTHING_FOUND) else pages_in(text, tool)
        except SourceError:
            return None
        # JSON with fields of other names is shown as it is.
        pages = pages or ([Page(text, tool)] if _ROWS.match(text) else [])
        found = [
            Source(
                ", ".join(filter(None, [page.title, page.source])),
                page.text,
                query,
                tuple(dict.fromkeys(links_in(page.text) if page.source == tool else ()))[:5],
            )
            for page in pages
        ]
    texts = [_searchable(f"{'' if s.name == tool else s.name} {s.text}") for s in found]
    return [found[at] for at in sorted(best_of(texts, query, _MOST_SOURCES))]


def _excerpts(source: Source) -> list[str]:
    """Whole sentences only. A fact check opens with the myth, and decides further down."""
    text = source.text
    spans = [span for each in _PARAGRAPH.finditer(text) for span in sentences(text, each.span())]
    spans = [span for span in spans if re.search(r"\w", _searchable(text[slice(*span)]))] or spans
    said = [_searchable(text[slice(*span)]) for span in spans]
    chosen = set(range(len(spans)))
    if sum(map(len, said)) > _SHOWN_WHOLE:
        best = best_of(said, source.query, len(said)) or [0]
        rated = [at for at, each in enumerate(said) if _RATING.search(each)]
        rated = sorted(rated, key=lambda at: (at < best[0], abs(at - best[0])))[:2]
        near = dict.fromkeys([*best, *reversed(range(len(said)))])
        deciding = [at for at in near if at != best[0] and _DECIDING.search(said[at])]
        last = [at for at in deciding if at > best[0]]
        # "Myth:" and "Verdict:" may stand on lines of their own.
        labels = [at for at in (best[0] - 1, *rated) if at >= 0 and len(said[at].split()) < 4]
        chosen = {best[0], best[0] + 1, *rated, *deciding[:2], max(last, default=len(said) - 1)}
        chosen |= {*labels, *(at + 1 for at in labels)}
    runs: list[tuple[int, int]] = []
    for at in sorted(chosen & set(range(len(spans)))):
        start = runs.pop()[0] if at - 1 in chosen and runs else spans[at][0]
        runs.append((start, spans[at][1]))
    return [text[start:end] for start, end in runs]


def _searchable(text: str) -> str:
    return LINK.sub("", text).encode(errors="replace").decode()
