"""The rows of the mix, and the cuts that keep training, tuning and testing apart."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from rhetograph.classifiers.scanning.sentences import split
from rhetograph.classifiers.scanning.wording import wording
from rhetograph.evals.datasets.items import digest

SOUND = ("no_fallacy",)
T = TypeVar("T")


@dataclass(frozen=True)
class Example:
    """A sentence or a few, with what is known of them. None means that nothing is."""

    source: str
    text: str
    fallacy: tuple[str, ...] | None = None
    """Any one of these is right."""
    techniques: tuple[str, ...] | None = None
    unknown: tuple[str, ...] = ()
    """Techniques that its labellers weren't looking for."""
    disinformation: bool | None = None
    group: str = ""
    """Rows of one document, which stay on one side of every cut."""
    weight: float = 1.0


def is_tuning(group: str, *, halved: bool = False) -> bool:
    """Whether a document is among the sixth that is held out, or among half of those."""
    return draw("tuning", group) < (1 / 12 if halved else 1 / 6)


def sets_thresholds(group: str) -> bool:
    """Sound texts are plentiful, and a rate of a few percent needs many: more are kept back."""
    return draw("tuning", group) < 0.4


def draw(*key: object) -> float:
    """A number from 0 to 1 that is the same for the same key."""
    return int(digest(key)[:8], 16) / 16**8


def some(rows: Iterable[T], count: int, key: Callable[[T], object] = repr) -> list[T]:
    """A fixed sample. A larger one holds every smaller one."""
    return sorted(rows, key=lambda row: digest(key(row)))[:count]


def singles(text: str) -> list[str]:
    """A text's sentences as the encoder reads them."""
    return [read for s in split(text) if (read := wording(text, (s.start, s.end)).text)]


def doubles(text: str) -> list[str]:
    """Each sentence with the next one in its paragraph."""
    found = split(text)
    pairs = (pair for pair in pairwise(found) if pair[0].turn == pair[1].turn)
    return [read for a, b in pairs if (read := wording(text, (a.start, b.end)).text)]


def covering(text: str, start: int, end: int) -> str:
    """The whole sentences that a range touches."""
    touched = [s for s in split(text) if s.start < end and s.end > start]
    return wording(text, (touched[0].start, touched[-1].end)).text if touched else ""
