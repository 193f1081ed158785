"""Where in a text the words stand that a model says it is quoting."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import fuzz

from .passages import Span

# From this length on, the same words elsewhere are the same remark, not a chance likeness.
_DISTINCTIVE_WORDS = 4
_MIN_LIKENESS = 90
_MAX_ELIDED = 300


def place_quotes(text: str, quotes: Iterable[tuple[str, str]]) -> list[list[Span]]:
    """For each (label, quote), its places in `text`: none if the text doesn't hold it.

    A distinctive quote gets every place where it stands. A short one gets one place, and the
    next each time that it is given again for the same label.
    """
    mentions = Counter[tuple[str, Span]]()
    placed: list[list[Span]] = []
    for label, quote in quotes:
        places = find_quote(text, quote)
        if places and len(quote.split()) < _DISTINCTIVE_WORDS:
            turn = min(mentions[label, places[0]], len(places) - 1)
            mentions[label, places[0]] += 1
            places = [places[turn]]
        placed.append(places)
    return placed


def find_quote(text: str, quote: str) -> list[Span]:
    """The places of `quote`, allowing for the slips that models make when they copy."""
    quote = quote.strip()
    if not re.search(r"\w", quote):
        return []
    # The same words, whatever their case and the punctuation between them.
    pieces = [re.findall(r"\w+", piece) for piece in re.split(r"\.\.\.|…", quote)]
    first, *rest = [r"\W+".join(words) for words in pieces if words]
    loose = first + "".join(rf"(?>\b.{{1,{_MAX_ELIDED}}}?\b{piece}\b)" for piece in rest)
    for pattern, flags in ((re.escape(quote), 0), (loose, re.IGNORECASE | re.DOTALL)):
        matches = re.finditer(rf"(?<!\w){pattern}(?!\w)", text, flags)
        if found := [match.span() for match in matches]:
            return found
    return _nearly(text, quote)


def _nearly(text: str, quote: str) -> list[Span]:
    if len(quote.split()) < _DISTINCTIVE_WORDS or len(quote) > len(text) * 1.1:
        return []
    match = fuzz.partial_ratio_alignment(quote, text, score_cutoff=_MIN_LIKENESS)
    if match is None:
        return []
    words = [
        word.span()
        for word in re.finditer(r"\w+(?:['’]\w+)?", text)
        if word.end() > match.dest_start and word.start() < match.dest_end
    ]
    return [(words[0][0], words[-1][1])] if words else []
