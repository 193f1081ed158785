"""Whether a quotation stands in a text, and still means what it does there."""

import re
from collections.abc import Iterable

QUOTATION = re.compile(
    r'“([^”]+)”|"([^"]+)"|(?<!\w)[\'‘]((?:[^\'’\n]|(?<=\w)[\'’](?=\w))+)[\'’](?!\w)'
)

_ELLIPSIS = re.compile(r"\[?(?:\. ?\. ?\.|…)\]?")
_TURNS_IT_ROUND = re.compile(
    r" (?:not|no|never|none|nor|neither|nobody|nothing|cannot|t|without|hardly|rarely|unlikely"
    r"|unless|false\w*|untrue|myth|hoax|wrong\w*|den[iy]\w*|fail\w*|refus\w*|debunk\w*) "
)
_END = "\n"
_MOST_SKIPPED = 400


class Quotable:
    """Texts that may be quoted. `strict` ones are sources, whose whole sentence is what counts."""

    def __init__(self, texts: Iterable[str], *, strict: bool = False) -> None:
        self._texts, self._strict = [_wording(each) for each in texts], strict

    def has(self, quotation: str) -> bool:
        """Whether one text has its pieces in order, with no negation among the words left out."""
        parts = [
            _wording(part).replace(f"{_END} ", "").strip() for part in _ELLIPSIS.split(quotation)
        ]
        pieces = [re.escape(part).replace(r"\ ", f" (?:{_END} )*") for part in parts if part]
        pattern = re.compile(f"(?<= ){f'( .{{0,{_MOST_SKIPPED}}}?)(?<= )'.join(pieces)}(?= )", re.S)
        return not pieces or any(
            self._is_faithful(found, cut_before=not parts[0], cut_after=not parts[-1])
            for text in self._texts
            for found in pattern.finditer(text)
        )

    def _is_faithful(self, found: re.Match[str], *, cut_before: bool, cut_after: bool) -> bool:
        text = found.string
        before = text[text.rfind(_END, 0, found.start()) + 1 : found.start()]
        after = text[found.end() : text.find(_END, found.end())]
        if not (self._strict or cut_before):
            before = f" {''.join(before.split()[-1:])} "
        left_out = [before, *found.groups(), after if self._strict or cut_after else ""]
        return not any(map(_TURNS_IT_ROUND.search, left_out))


def _wording(text: str) -> str:
    """Only the words and the ends of sentences, so that case and punctuation don't count."""
    tokens = re.findall(r"\w+|[.!?](?!\w)|\n\s*\n", text.casefold())
    return " {} ".format(" ".join([*(t if re.match(r"\w", t) else _END for t in tokens), _END]))
