"""Telling the user of prose that a reader left out."""

import re
from collections.abc import Iterable

_END = re.compile(r"[.!?…][\"'”’)\]]*(?:\s|$)")
_NAMED = 3


def is_prose(text: str) -> bool:
    """Whether `text` holds a sentence, and is more than a label or a menu."""
    words = len(text.split(maxsplit=12))
    return (
        words > 12 or (words > 1 and bool(_END.search(text))) or bool(re.search("[。！？]", text))
    )


def left_out(name: str, what: str, texts: Iterable[str]) -> list[str]:
    """A warning that names the first words of `texts`, if there are any."""
    found = [words for text in dict.fromkeys(texts) if (words := text.split())]
    starts = [f"“{' '.join(words[:8])[:80]}{'…' * (len(words) > 8)}”" for words in found[:_NAMED]]
    more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
    return [f"In {name}, {what} went unchecked: {', '.join(starts)}{more}."] if found else []
