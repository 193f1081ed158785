"""A document's sentences, whether its lines are turns of a conversation or mere wrapping."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...readers.text.passages import Span, sentences

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_SPEAKER = re.compile(
    r"(?:\[?\d[\d:/.,\- ]{3,22}(?:[AP]M)?\]?[ \-]{0,3})?"
    r"[A-Z][\w.'’-]{0,24}(?: [A-Z\d(][\w.'’)-]{0,24}){0,3}: +(?=\S)"
)
_ITEM = re.compile(r"(?:[-*•]|\d{1,3}[.)]|#{1,6}) +(?=\S)")
_WIDEST_WRAP = 140


class Sentence(NamedTuple):
    """A sentence, without the speaker's name before it."""

    start: int
    end: int
    turn: int
    """Sentences with the same number are in one paragraph of one speaker."""


def split(text: str) -> list[Sentence]:
    """Every sentence that has a letter or a digit, in order."""
    return [
        Sentence(start, end, turn)
        for turn, runs in enumerate(_turns(text))
        for run in runs
        for start, end in sentences(text, run)
        if any(map(str.isalnum, text[start:end]))
    ]


def _turns(text: str) -> Iterator[list[Span]]:
    """For each turn, its runs of lines that wrapping has broken."""
    for lines in _paragraphs(text):
        runs: list[Span] = []
        spoken = _SPEAKER.match(text, *lines[0])
        wraps = _wraps([text[start:end] for start, end in lines])
        for (start, end), wrapped in zip(lines, wraps, strict=True):
            speaker, item = _SPEAKER.match(text, start, end), _ITEM.match(text, start, end)
            opening = speaker or item
            # In prose, a wrapped line can begin with a name and a colon by chance.
            if wrapped and not item and not (speaker and (spoken or speaker[0].isupper())):
                runs[-1] = (runs[-1][0], end)
            elif opening:
                yield runs
                runs = [(opening.end(), end)]
            else:
                runs.append((start, end))
        yield runs


def _paragraphs(text: str) -> Iterator[list[Span]]:
    lines: list[Span] = []
    for match in _LINE.finditer(text):
        if not (line := match[0].strip()):
            continue
        start = match.start() + match[0].index(line[0])
        if lines and (
            len(text[lines[-1][1] : start + 1].splitlines()) > 2
            or (text[lines[-1][0]] == ">") != (line[0] == ">")
        ):
            yield lines
            lines = []
        lines.append((start, start + len(line)))
    if lines:
        yield lines


def _wraps(lines: list[str]) -> list[bool]:
    """For each line, whether it goes on with the one before."""
    width = max(map(len, lines))
    flowing = 3 * sum(line[0].islower() for line in lines[1:]) >= len(lines) - 1

    def goes_on(before: str, line: str) -> bool:
        full = width <= _WIDEST_WRAP and len(before) + 1 + len(line.split()[0]) > 0.85 * width
        if before.endswith(",") or (before.isupper() and line.isupper()):
            return True
        if line[0].islower():
            return full or any(mark in line for mark in ".!?")
        return full and (flowing or (len(lines) == 2 and line[-1] in ".!?"))

    return [False, *(goes_on(before, line) for before, line in pairwise(lines))]
