"""What an encoder is asked, and what it answers."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...schemas.errors import InputError
from ...schemas.taxonomy import Taxonomy

Probabilities = dict[str, dict[str, float]]
"""By head, then by label."""


class Query(NamedTuple):
    """A text to read."""

    text: str
    focus: Sequence[str | tuple[int, int]] = ()
    """The parts to judge, as quotes or offsets. The words around them are only context."""
    thesis: str | None = None
    """For weights trained on pairs: the thesis, or the topic."""
    taxonomy: Taxonomy | None = None
    """For a model that writes its label: the labels to offer, if not those it was trained on."""

    def spans(self) -> list[tuple[int, int]]:
        """The offsets of the focus."""
        spans: list[tuple[int, int]] = []
        for part in [self.focus] if isinstance(self.focus, str) else self.focus:
            if isinstance(part, str):
                part = (at := self.text.find(part), at + len(part))
            start, end = part
            if not 0 <= start < end <= len(self.text):
                raise InputError("A focus isn't a part of its text. Quote it word for word.")
            spans.append((start, end))
        return spans


class Part(NamedTuple):
    """A stretch of the text that was judged in one pass."""

    start: int
    end: int
    probabilities: Probabilities


class Contribution(NamedTuple):
    """How far a word moved a label's logit."""

    start: int
    end: int
    weight: float


class TokenLogits(NamedTuple):
    """Each judged token's share of every logit."""

    text: str
    offsets: list[tuple[int, int]]
    shares: dict[str, dict[str, list[float]]]
    rivals: dict[str, tuple[str, ...]]
    """By head: the labels that share one softmax. None do in a multi-label head."""


@dataclass(frozen=True)
class Reading:
    """Every head's calibrated probabilities for one text."""

    probabilities: Probabilities
    """For the whole text: the parts are averaged, each by its length."""
    parts: list[Part]
    tokens: int
    written: str | None = None
    """From a model that writes its label: its words. If they are no label, it has no answer."""
    token_logits: Callable[[], TokenLogits] | None = field(default=None, repr=False, compare=False)
    """Worked out when called, since few of a document's sentences need them."""

    def contributions(
        self, head: str, label: str, against: str | None = None
    ) -> list[Contribution]:
        """Each judged word's weight for `label`, in the text's order.

        They add up to the label's logit, less that of `against`, or else the mean of its rivals'.
        The list is empty unless it was asked for, and for weights that don't average tokens.
        """
        if self.token_logits is None:
            return []
        text, offsets, shares, rivals = self.token_logits()
        others = [shares[head][other] for other in ([against] if against else rivals[head])]
        words = [word.span() for word in re.finditer(r"\w+(?:['’-]\w+)*|[^\w\s]+", text)]
        ends = [end for _, end in words]
        weights: dict[int, float] = {}
        for at, (start, _) in enumerate(offsets if words else ()):
            word = min(bisect_right(ends, start), len(words) - 1)
            rival = sum(other[at] for other in others) / len(others) if others else 0.0
            weights[word] = weights.get(word, 0.0) + shares[head][label][at] - rival
        return [Contribution(*words[word], weight) for word, weight in sorted(weights.items())]
