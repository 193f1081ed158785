"""Whether a quotation stands in a text, and still means what it does there."""

import re
from collections.abc import Iterable
from itertools import islice

QUOTATION = re.compile(
    r'“([^”]+)”|"([^"]+)"|(?<!\w)[\'‘]((?:[^\'’\n]|(?<=\w)[\'’](?=\w))+)[\'’](?!\w)'
)

_ELLIPSIS = re.compile(r"\[?(?:\. ?\. ?\.|…)\]?")
_TURNS_IT_ROUND = re.compile(
    r" (?:not|no|never|none|nor|neither|nobody|nothing|cannot|t|without|hardly|rarely|unlikely"
    r"|unless|false\w*|untrue|myth|hoax|wrong\w*|den[iy]\w*|fail\w*|refus\w*|debunk\w*) "
)
_END = "\n"
_BETWEEN = f" (?:{_END} )*"
_MOST_SKIPPED = 400
_MOST_PLACES = 100


class Quotable:
    """Texts that may be quoted. `strict` ones are sources, whose whole sentence is what counts."""

    def __init__(self, texts: Iterable[str], *, strict: bool = False) -> None:
        self._texts, self._strict = [_wording(each) for each in texts], strict

    def has(self, quotation: str) -> bool:
        """Whether one text has its pieces in order, with no negation among the words left out."""
        parts = [_wording(p).replace(f"{_END} ", "").split() for p in _ELLIPSIS.split(quotation)]
        pieces = [re.compile(rf"(?<= ){_BETWEEN.join(words)}(?= )") for words in parts if words]
        return not pieces or any(
            self._is_faithful(first, pieces[1:], cut=(not parts[0], not parts[-1]))
            for text in self._texts
            for first in islice(pieces[0].finditer(text), _MOST_PLACES)
        )

    def _is_faithful(
        self, first: re.Match[str], rest: list[re.Pattern[str]], cut: tuple[bool, bool]
    ) -> bool:
        text, end = first.string, first.end()
        before = text[text.rfind(_END, 0, first.start()) + 1 : first.start()]
        left_out = [before if self._strict or cut[0] else f" {''.join(before.split()[-1:])} "]
        for piece in rest:
            if not (found := piece.search(text, end)) or found.start() - end > _MOST_SKIPPED:
                return False
            left_out.append(text[end : found.start()])
            end = found.end()
        if self._strict or cut[1]:
            left_out.append(text[end : text.find(_END, end)])
        return not any(map(_TURNS_IT_ROUND.search, left_out))


def _wording(text: str) -> str:
    """Only the words and the ends of sentences, so that case and punctuation don't count."""
    tokens = re.findall(r"\w+|[.!?](?!\w)|\n\s*\n", text.casefold())
    return " {} ".format(" ".join([*(t if re.match(r"\w", t) else _END for t in tokens), _END]))
