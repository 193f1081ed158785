"""The form in which the encoder reads a stretch of text, in training and in use alike."""

import re
from collections.abc import Sequence
from html import unescape
from typing import NamedTuple

from ...readers.text.passages import Span

_WORD = re.compile(r"\S+")
# Addresses, handles and markup tell where a text was posted, and nothing about its reasoning.
_MARKUP = re.compile(r"\]\(\S*|\(?(?:https?://|www\.)\S*|^@\w+:?|^RT$|^[>#]+|[*\[\]`~\u200b\ufeff]")
_PLAIN = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "..."})


class Wording(NamedTuple):
    """Words joined by single spaces, and where each stands in the document."""

    text: str
    places: tuple[Span, ...]


def wording(text: str, span: Span, without: Sequence[Span] = ()) -> Wording:
    """A stretch without its markup, line breaks and shouting, and without some parts."""
    words: list[str] = []
    places: list[Span] = []
    for match in _WORD.finditer(text, *span):
        if any(start <= match.start() < end for start, end in without):
            continue
        if word := "".join(_MARKUP.sub("", unescape(match[0])).translate(_PLAIN).split()):
            words.append(word)
            places.append(match.span())
    joined = " ".join(words)
    if sum(map(str.isupper, joined)) > sum(map(str.islower, joined)):
        joined = joined.capitalize()
    return Wording(joined.encode(errors="replace").decode(), tuple(places))


def readable(text: str) -> str:
    """A whole text as the encoder reads it."""
    return wording(text, (0, len(text))).text
