"""Which words the author only quotes or reports."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...readers.text.passages import Span
from .sentences import Sentence
from .wording import wording

# Shorter quotations are scare quotes or names, and so the author's own choice of words.
_SHORTEST_QUOTATION = 4
_QUOTATION = re.compile(
    r"“[^“”]*+(?:”|\Z)|«[^«»]*+»|(?<!\w)\"(?=\S)[^\"]*+\"|^\"[^\"]*+\Z"
    r"|(?<!\S)['‘](?=\w)(?:[^'‘’]|(?<=\w)['’](?=\w))*+['’]"
)
_SAYS = (
    r"(?:says?|said|claim(?:s|ed)?|argue[sd]?|insist(?:s|ed)?|warn(?:s|ed)|wrote|writes"
    r"|allege[sd]|declare[sd]|tweeted|replied|contends?|(?:tells?|told) (?:us|me|them|reporters))"
)
_NOT_ANOTHER = re.compile(
    "i|we|i'd|i'll|i've|to|would|will|can|could|must|should|just|only|let's|it|that|this|which|as|"
    "the|a|an|my|our|your|his|her|their|being|is|are|was|not|don't|didn't|can't|never|also|even|"
    "and|or|who|so"
)
_REPORT = re.compile(
    rf"(?<![\w'’])(?P<before>[\w'’]++)\s+{_SAYS}\b[:,]?"
    r"|\b(?:the|this|that|their|his|her|your) (?:argument|claim|idea|notion|myth|line) that\b",
    re.IGNORECASE,
)
# After such a verb even a short quotation is the other person's.
_NAMING = re.compile(
    r"(?<![\w'’])(?P<before>[\w'’]++)\s+(?:ha(?:s|ve|d) )?"
    r"(?:(?:call|brand|dubb?|labell?|condemn)(?:s|ed)|(?:describe|denounce|dismisse|accuse)[sd])"
    r"\b[^\"“]{0,80}(?P<quoted>[\"“][^\"”]{1,80}[\"”])",
    re.IGNORECASE,
)
_TAG = re.compile(
    rf",[\"”’']?\s+(?:(?!I |we )(?:[\w.'’-]+\s+){{1,4}}{_SAYS}|sa(?:id|ys) [^,]+)\W*$"
)
_AUTHOR_RESUMES = re.compile(r"[;—]|\s[-–]\s|\b(?:but|yet|however)\b|,\s+(?:so|which|and I)\b")
_REBUTTAL = re.compile(
    r"\bfallac(?:y|ies|ious)\b|(?:not|n['’]t) follow\b|\bI (?:disagree|don['’]t (?:agree|buy))"
    r"|\b(?:poor|bad|weak|silly|lazy|flawed|terrible|not an?|no) (?:argument|reasoning|logic)\b"
    r"|\b(?:that|this|which|it|they|he|she)(?:['’]s|['’]re| is| are| was) (?:\w+ )?"
    r"(?:wrong|false|untrue|not true|nonsense|absurd|mistaken|unfair|a myth)\b|\bproves nothing\b",
    re.IGNORECASE,
)


class Borrowed(NamedTuple):
    """The parts of a sentence that are someone else's."""

    spans: tuple[Span, ...]
    disowned: bool
    """Whether the author rebuts them or sets them off, and so can't be leaning on them."""

    @property
    def unread(self) -> tuple[Span, ...]:
        """The parts that count for nothing, not even in the whole text's verdicts."""
        return self.spans if self.disowned else ()


def borrowed(text: str, sentences: Sequence[Sentence]) -> list[Borrowed]:
    """For each sentence, what it quotes or reports."""
    quotations = list(_quotations(text, sentences))
    found: list[Borrowed] = []
    first = 0
    for place, (start, end, _) in enumerate(sentences):
        while first < len(quotations) and quotations[first][1] <= start:
            first += 1
        spans = list(_reports(text, start, end))
        last = first
        while last < len(quotations) and quotations[last][0] < end:
            spans.append(quotations[last])
            last += 1
        following = sentences[min(place + 1, len(sentences) - 1)]
        rebutted = bool(spans and _REBUTTAL.search(text, start, following.end))
        set_off = any(text[a] == ">" or (a <= start and b >= end) for a, b in spans)
        found.append(Borrowed(tuple(spans), rebutted or set_off))
    own = (wording(text, s[:2], part.unread).text for s, part in zip(sentences, found, strict=True))
    # With no word of the author's own, the quotations were given in order to be judged.
    return found if any(own) else [Borrowed((), False)] * len(found)


def _quotations(text: str, sentences: Sequence[Sentence]) -> Iterator[Span]:
    whole = len(text.strip())
    for _, group in groupby(sentences, key=lambda sentence: sentence.turn):
        turn = list(group)
        start, end = turn[0].start, turn[-1].end
        if text[start] == ">":
            spans = [(0, end - start)]
        else:
            spans = [match.span() for match in _QUOTATION.finditer(text[start:end])]
        for a, b in spans:
            # A text that is nothing but a quotation was given in order to be judged.
            if (
                b - a < whole - 1
                and len(text[start + a : start + b].split()) >= _SHORTEST_QUOTATION
            ):
                yield start + a, start + b


def _reports(text: str, start: int, end: int) -> Iterator[Span]:
    if tag := _TAG.search(text, start, end):
        yield start, tag.start()
    for frame in _REPORT.finditer(text, start, end):
        if _is_another(frame["before"] or ""):
            resumes = _AUTHOR_RESUMES.search(text, frame.end(), end)
            stop = resumes.start() if resumes else end
            if len(text[frame.end() : stop].split()) >= _SHORTEST_QUOTATION:
                yield frame.end(), stop
    for frame in _NAMING.finditer(text, start, end):
        if _is_another(frame["before"]):
            yield frame.span("quoted")


def _is_another(speaker: str) -> bool:
    return not _NOT_ANOTHER.fullmatch(speaker.lower().replace("’", "'"))
