"""A text cut into sentences, passages and parts, each known by its offsets."""

import math
import re
from collections.abc import Iterator, Sequence

from sentencex import get_sentence_boundaries  # pyright: ignore[reportAttributeAccessIssue]

Span = tuple[int, int]

PASSAGE_CHARACTERS = 450

# A blank line, or a line break before a list item. Other line breaks may be mere wrapping.
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029|\n(?=[ \t]{0,8}(?:[-*•]|\d{1,3}[.)]) )")
# sentencex keeps a quotation or a bracket whole, however long, and reads "[2019]" as an end.
_UNSEEN = re.compile(r"[\"“”()\[\]*_\n\r\ud800-\udfff]|(?<!\w)['‘’]|['‘’](?!\w)")
_CLOSING = re.compile(r"[\"'”’)\]*_]*+(?=\s)|")


def passages(text: str) -> list[Span]:
    """Runs of whole sentences within a paragraph, which between them hold every word."""
    found: list[Span] = []
    for paragraph in _cut(text, (0, len(text)), _ends(_PARAGRAPH_BREAK, text, (0, len(text)))):
        found += _pack(sentences(text, paragraph), PASSAGE_CHARACTERS)
    return found


def parts(text: str, size: int) -> list[Span]:
    """Runs of whole passages, of about equal length and at most `size` characters."""
    pieces = [piece for passage in passages(text) for piece in _at_most(text, passage, size)]
    return _pack(pieces, size)


def sentences(text: str, within: Span) -> list[Span]:
    """The sentences in a range. One that is longer than a passage is cut between words."""
    start, stop = within
    found = get_sentence_boundaries("en", _UNSEEN.sub(" ", text[start:stop]))[:-1]
    marks = (start + each["start_index"] + len(each["text"].rstrip()) for each in found)
    ends = [closed.end() for mark in marks if (closed := _CLOSING.match(text, mark, stop))]
    whole = _cut(text, within, ends)
    return [piece for span in whole for piece in _at_most(text, span, PASSAGE_CHARACTERS)]


def surroundings(text: str, span: Span, reach: int) -> Span:
    """`span` with the whole sentences that lie within `reach` characters on either side."""
    start, end = span
    low, high = max(0, start - reach), min(len(text), end + reach)
    before = _pieces(text, (low, start))[1 if low else 0 :]
    after = _pieces(text, (end, high))
    if high < len(text):
        after = after[:-1]
    return before[0][0] if before else start, after[-1][1] if after else end


def whole_sentences(text: str, span: Span) -> Span:
    """`span`, widened to the ends of the sentences that it touches."""
    touched = [s for s in _pieces(text, (0, len(text))) if s[0] < span[1] and s[1] > span[0]]
    return touched[0][0], touched[-1][1]


def _pieces(text: str, within: Span) -> list[Span]:
    paragraphs = _cut(text, within, _ends(_PARAGRAPH_BREAK, text, within))
    return [sentence for paragraph in paragraphs for sentence in sentences(text, paragraph)]


def _ends(pattern: re.Pattern[str], text: str, within: Span) -> list[int]:
    return [match.end() for match in pattern.finditer(text, *within)]


def _cut(text: str, within: Span, at: Sequence[int]) -> list[Span]:
    """The pieces between the cuts, without the white space around them."""
    found: list[Span] = []
    for start, end in zip([within[0], *at], [*at, within[1]], strict=True):
        piece = text[start:end]
        if length := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            found.append((start, start + length))
    return found


def _at_most(text: str, span: Span, size: int) -> list[Span]:
    def cuts() -> Iterator[int]:
        start, end = span
        while end - start > size:
            gap = max(text.rfind(space, start + size // 2, start + size) for space in " \n\t")
            start = gap if gap > start else start + size
            yield start

    return _cut(text, span, list(cuts()))


def _pack(spans: Sequence[Span], size: int) -> list[Span]:
    """Neighbours joined into runs of at most `size`, evenly, so that no scrap is left over."""
    if not spans:
        return []
    length = spans[-1][1] - spans[0][0]
    even = length / math.ceil(length / size)
    runs = [spans[0]]
    for start, end in spans[1:]:
        first, last = runs[-1]
        if end - first <= size and last - first < even:
            runs[-1] = (first, end)
        else:
            runs.append((start, end))
    return runs
