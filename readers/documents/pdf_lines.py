"""A PDF's lines joined into words and paragraphs again."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]]*$")


def paragraphs(lines: list[str]) -> str:
    """A PDF marks no paragraphs. One ends where the next word would have fitted on its line."""
    if not lines:
        return ""
    width = sorted(map(len, lines))[len(lines) * 3 // 4]
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(lines).lower()))
    pieces: list[str] = []
    for line, following in pairwise(lines):
        first = following.split()[0]
        room = 0.92 if SENTENCE_END.search(line) else 0.7
        if broken := re.search(r"(\w+)[-\xad\u2010]$", line[-40:]):
            joins = line.endswith("\xad") or _one_word(broken[1], re.split(r"\W", first)[0], words)
            pieces.append(line[:-1] if joins else line)
        elif len(line) + len(first) < room * width and not first[0].islower():
            pieces.append(f"{line}\n\n")
        else:
            pieces.append(f"{line} ")
    return "".join(pieces) + lines[-1]


def _one_word(head: str, tail: str, written: set[str]) -> bool:
    """True of "cen-tre", and not of "well-known". The text's own spelling counts first."""
    whole = (head + tail).lower()
    if whole in written or f"{head}-{tail}".lower() in written:
        return whole in written
    if not (head.isalpha() and tail.isalpha() and (tail.islower() or head.isupper())):
        return False
    return whole in _english() or head not in _english() or tail not in _english()


@cache
def _english() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker()
