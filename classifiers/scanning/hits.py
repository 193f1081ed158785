"""From the readings of a stretch to its hits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import NO_FALLACY
from ..encoder import Encoder
from .attribution import Borrowed
from .results import Hit
from .sentences import Sentence
from .thresholds import logit, sigmoid
from .windows import Window, read_windows

TECHNIQUES = frozenset(technique.id for s in STRATEGIES for technique in s.techniques)
_TECHNIQUES_A_SENTENCE = 2
# These consist in reporting what others say, so the report can't be left out.
_MADE_OF_REPORTS = frozenset(
    {"false_authority", "ad_populum", "straw_man", "appeal_to_authority", "appeal_to_popularity"}
)


@dataclass(frozen=True)
class Judge:
    """Decides what counts as a hit in one document."""

    text: str
    sentences: Sequence[Sentence]
    borrowed: Sequence[Borrowed]
    fallacy: float
    technique: float
    pair_cost: float

    def margin(self, window: Window) -> float:
        """By how much a window passes the threshold for a fallacy."""
        return window.suspicion - self.fallacy - self.pair_cost * (window.last > window.first)

    def own(self, encoder: Encoder, windows: Sequence[Window]) -> list[Window]:
        """The windows, of which the suspect ones are read again without other people's words."""
        kept: list[Window] = []
        again: list[tuple[int, int, list[tuple[int, int]]]] = []
        for window in windows:
            parts = self.borrowed[window.first : window.last + 1]
            spans = [span for part in parts for span in part.spans]
            labels = [likeliest(window)] if self.margin(window) >= 0 else self._used(window)
            leaning = _MADE_OF_REPORTS.issuperset(labels) and not any(p.disowned for p in parts)
            is_read_without = window.first == window.last and parts[0].disowned
            if spans and labels and not leaning and not is_read_without:
                again.append((window.first, window.last, spans))
            else:
                kept.append(window)
        return kept + read_windows(encoder, self.text, self.sentences, again)

    def fallacies(self, windows: Sequence[Window]) -> Iterator[Hit]:
        """The strongest windows that share no sentence."""
        taken: set[int] = set()
        # A sentence that is found alone comes first, so a pair never blurs or swallows it.
        for window in sorted(windows, key=lambda w: (w.last - w.first, -w.suspicion)):
            if self.margin(window) >= 0 and taken.isdisjoint((window.first, window.last)):
                taken.update((window.first, window.last))
                label = likeliest(window)
                words = window.weightiest(self.text, "fallacy", label)
                yield Hit("fallacy", *window.span, label, sigmoid(self.margin(window)), words)

    def techniques(self, windows: Sequence[Window]) -> Iterator[Hit]:
        """The strongest techniques of each sentence."""
        for window in windows:
            for label in self._used(window):
                score = window.reading.probabilities["persuasion"][label]
                words = window.weightiest(self.text, "persuasion", label)
                yield Hit("persuasion", *window.span, label, score, words)

    def _used(self, window: Window) -> list[str]:
        if window.last > window.first:
            return []
        scores = window.reading.probabilities["persuasion"]
        used = [x for x in scores if x in TECHNIQUES and logit(scores[x]) >= self.technique]
        return sorted(used, key=lambda label: -scores[label])[:_TECHNIQUES_A_SENTENCE]


def likeliest(window: Window) -> str:
    """The fallacy that a window holds, if it holds any."""
    scores = window.reading.probabilities["fallacy"]
    return max((label for label in scores if label != NO_FALLACY), key=scores.__getitem__)
