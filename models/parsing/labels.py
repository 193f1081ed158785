"""Finding the label that a piece of prose gives as its answer.

A wrong label is worse than none, so whatever is negated, hedged, ambiguous or only part of the
reasons gives None.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..form import Choice

_WORD = re.compile(r"[^\W_]+")
# What may stand before a bare answer: markup, quotes, a list number, an article.
_LEAD = re.compile(r"[\W_]*(?:\d{1,3}[.):]\s*[\W_]*)?(?:(?:an?|the) (?=\w))?", re.I)
# What may follow it, before the reasons begin.
_STOP = re.compile(
    r"(?: fallacy)?[*_`\"'”’)\]]*"
    r"(?:[ \t]*(?:$|\n|[.,;:!(|–—])|[ \t]+(?:-|because\b|since\b))",
    re.I,
)
_MARKER = re.compile(
    r"(?:(?:^|[.!|] )[\W_]*(?:(?:final|my|the) )?"
    r"(?:answer|label|verdict|result|conclusion|classification|output|stance"
    r"|(?:type of )?fallacy(?: type)?)"
    r"[*_\"']*[ \t]*[:=]|\b(?:the|my|final|correct) (?:answer|label|verdict|stance) is\b:?)\s*",
    re.I | re.M,
)
_QUOTATION = re.compile(r'["“][^"“”\n]*["”]')
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?]*")
_REASONS = re.compile(r"\b(?:because|since|given that|as (?:it|the|this)|which|where)\b", re.I)
_CLAUSE = re.compile(
    r";|\b(?:(?<!anything )but|however|so)\b|[–—]| - "
    r"|,(?= (?:it|this|that|the (?:text|argument)|just|rather)\b)",
    re.I,
)
_DOUBT_BEFORE = re.compile(
    r"\b(?:no|not|non|never|neither|nor|none|nothing|without|cannot|hardly|unlikely|unlike|unable"
    r"|unsure|unclear|lacks?|avoids?|free (?:of|from)|far from|rather than|instead of|rule[sd]? out"
    r"|absence|anything but|doubt|wrong to|mistaken"
    r"|if|whether|either|or|might|may|could|maybe|perhaps|tempting"
    r"|although|though|while|resembles?|(?:looks?|sounds?|seems?) like"
    r"|such as|accus\w+)\b|n['’]t\b",
    re.I,
)
_DOUBT_AFTER = re.compile(
    r"(?: fallacy)?[*_`\"'”’)\]]*\s*(?:\?|/|,? n?or\b"
    r"|[:(,|–—-]\s*(?:no|false|absent|n/a|not (?:present|applicable|here|really))"
    r"\s*(?:$|[^\w\s]|\n)"
    r"|(?:(?:is|was|does|would|can|seems) ?(?:\w+ly )?(?:not|n['’]?t|never)|not present)\b"
    r"|(?:is|was|seems|would be|can be) (?:absent|unlikely|wrong|incorrect|ruled out)\b"
    r"|(?:is when|occurs|means|refers|involves|would require)\b)",
    re.I,
)
_CONCLUDES = re.compile(
    r"\b(?:therefore|thus|hence|overall|in conclusion|in short|best (?:fit|match)|this is|it is"
    r"|it['’]s|commits|is an example of|fallacy (?:\w+ ){0,3}is)\b|^\W*so\b",
    re.I,
)
# A shorter single word, such as "for" or "none", is a label only where it stands alone.
_TELLING_LENGTH = 12


@dataclass(frozen=True)
class Mention:
    """A label, and where the text names it."""

    id: str
    start: int
    end: int


def read_label(text: str, choices: tuple[Choice, ...]) -> Mention | None:
    """The one label that `text` answers with, if there is one."""
    text = _QUOTATION.sub(lambda found: _unless_quoting(found[0], choices), text)
    for marker in reversed(list(_MARKER.finditer(text))):
        line_end = text.find("\n", marker.end())
        found = _answer(text[: line_end if line_end >= 0 else None], marker.end(), choices)
        # "Conclusion:" may head a restated argument. Any other marker heads the answer.
        if found or "conclusion" not in marker.group().lower():
            return found
    return _answer(text, 0, choices)


def _unless_quoting(quotation: str, choices: tuple[Choice, ...]) -> str:
    """A label in quotes as it is. Any other quotation is the analysed text, and is blanked out."""
    return quotation if _leading(quotation, 0, len(quotation), choices) else " " * len(quotation)


def _answer(text: str, start: int, choices: tuple[Choice, ...]) -> Mention | None:
    lines = re.compile(r"[^\n]*\S[^\n]*").finditer(text, start)
    leading = [_leading(text, line.start(), line.end(), choices) for line in lines]
    if len({mention.id for mention in leading if mention}) > 1:
        return None
    sentences = [found for found in _SENTENCE.finditer(text, start) if _WORD.search(found.group())]
    concluded = [
        mention
        for sentence in sentences[1:]
        if _CONCLUDES.search(sentence.group())
        for mention in _asserted(text, sentence, choices)
    ]
    if leading and leading[0]:
        corrected = re.search(r"\b(?:actually|wait|on second thought)\b", text[start:], re.I)
        return _only([leading[0], *concluded]) if corrected else leading[0]
    # A label on a last line of its own ends a reply that reasons first.
    if leading and leading[-1] and not _WORD.search(text, leading[-1].end):
        return leading[-1]
    opening = list(_asserted(text, sentences[0], choices)) if sentences else []
    return _only(opening + concluded)


def _only(mentions: list[Mention]) -> Mention | None:
    return mentions[0] if len({mention.id for mention in mentions}) == 1 else None


def _leading(text: str, start: int, end: int, choices: tuple[Choice, ...]) -> Mention | None:
    """The label that opens a line and is set off from the rest of it."""
    lead = _LEAD.match(text, start, end)
    word = _WORD.search(text, start, end)
    if not (lead and word):
        return None
    # The second start is for the letter "A", which the first skips as an article.
    for position in (lead.end(), word.start()):
        for mention in _mentions(text, position, end, choices, telling=False):
            stop = _STOP.match(text, mention.end, end)
            if mention.start != position or not stop:
                break
            if _DOUBT_AFTER.match(text, mention.end, end):
                return None
            rest = _LEAD.match(text, stop.end(), end)
            listed = next(_mentions(text, stop.end(), end, choices, telling=False), None)
            is_list = (
                listed
                and rest
                and listed.id != mention.id
                and listed.start == rest.end()
                and (_STOP.match(text, listed.end, end) or _DOUBT_AFTER.match(text, listed.end))
            )
            return None if is_list else mention
    return None


def _asserted(text: str, sentence: re.Match[str], choices: tuple[Choice, ...]) -> Iterator[Mention]:
    """The labels that a sentence states, before its reasons and outside any negation."""
    start, end = sentence.span()
    if text[end - 1] == "?":
        return
    reasons = _REASONS.search(text, start, end)
    for mention in _mentions(text, start, reasons.start() if reasons else end, choices):
        breaks = [found.end() for found in _CLAUSE.finditer(text, start, mention.start)]
        doubted = _DOUBT_BEFORE.search(text[breaks[-1] if breaks else start : mention.start])
        if not doubted and not _DOUBT_AFTER.match(text, mention.end, end):
            yield mention


def _mentions(
    text: str, start: int, end: int, choices: tuple[Choice, ...], *, telling: bool = True
) -> Iterator[Mention]:
    pattern, ids = _names(choices, telling)
    for found in pattern.finditer(text, start, end):
        yield Mention(ids[(found.lastindex or 1) - 1], *found.span())


@lru_cache(maxsize=256)
def _names(choices: tuple[Choice, ...], telling: bool) -> tuple[re.Pattern[str], list[str]]:
    """A pattern with one group for each name of each label, and the id behind each group."""
    ids: dict[tuple[str, ...], str] = {}
    names = [(name, choice.id) for choice in choices for name in (choice.answer, choice.id)]
    for name, label in names + [(name, c.id) for c in choices for name in c.aliases]:
        words = tuple(_WORD.findall(name.lower()))
        if words and (not telling or len(words) > 1 or len("".join(words)) >= _TELLING_LENGTH):
            ids.setdefault(words, label)
    longest_first = sorted(ids, key=lambda words: -len("".join(words)))
    groups = "|".join(f"({r'[ _/(),’&+-]*'.join(words)})" for words in longest_first) or "(?!)"
    groups = groups.replace("’", "’'")
    pattern = re.compile(rf"(?<![^\W_])(?<!\w[_-])(?:{groups})(?![^\W_]|[_'’-]\w)", re.I)
    return pattern, [ids[words] for words in longest_first]
