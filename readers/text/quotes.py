"""Where in a text the words stand that a model says it is quoting."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from rapidfuzz import fuzz

from .passages import Span

# From this length on, the same words elsewhere are the same remark, not a chance likeness.
_DISTINCTIVE_WORDS = 4
_MIN_LIKENESS = 90
_MAX_ELIDED = 300
# Scripts that put no spaces between words: each of their letters counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
# Between two words: punctuation, emphasis, a link's address or a tag.
_GAP = r"(?:\]\([^()\s]*\)|</?\w[^<>]{0,200}>|[\W_])"
_NEGATION = re.compile(
    r"\b(?:no|not|never|nor|none|nobody|nothing|neither|without|cannot|hardly|rarely|seldom"
    r"|\w+n['’]t|(?:do|does|did|is|are|was|were|ca|wo)nt)\b|[不没非无]",
    re.IGNORECASE,
)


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
    pieces = [_WORD.findall(piece) for piece in re.split(r"\.\.\.|…", quote)]
    first, *rest = [_joined(words) for words in pieces if words] or [re.escape(quote)]
    loose = first + "".join(rf"(?>.{{1,{_MAX_ELIDED}}}?{_bounded(piece)})" for piece in rest)
    for pattern, flags in ((re.escape(quote), 0), (loose, re.IGNORECASE | re.DOTALL)):
        matches = re.finditer(_bounded(pattern), text, flags)
        # An ellipsis may stand for a "not".
        if found := [m.span() for m in matches if _negations(m[0]) <= _negations(quote)]:
            return found
    return [(start, end) for start, end in _nearly(text, quote) if _agrees(text[start:end], quote)]


def _joined(words: list[str]) -> str:
    gaps = (
        f"{_GAP}{'*+' if re.search(f'[{_UNSPACED}]', a + b) else '++'}" for a, b in pairwise(words)
    )
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))


def _bounded(pattern: str) -> str:
    """`pattern`, but not from or to the middle of a word."""
    edge = rf"(?:(?<![^\W_{_UNSPACED}])|(?![^\W_{_UNSPACED}]))"
    return f"{edge}(?:{pattern}){edge}"


def _negations(words: str) -> int:
    return len(_NEGATION.findall(words))


def _agrees(found: str, quote: str) -> bool:
    """Whether two wordings differ only by slips, and not by a negation or another word."""
    ours, theirs = ({word.casefold() for word in _WORD.findall(each)} for each in (found, quote))
    lost, added = ours - theirs, theirs - ours

    def is_slip(word: str) -> bool:
        alike = (other for other in lost if other[:2] == word[:2] and fuzz.ratio(other, word) >= 75)
        return not word.isdigit() and (len(word) <= 3 or not lost or any(alike))

    return _negations(found) == _negations(quote) and all(map(is_slip, added))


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
