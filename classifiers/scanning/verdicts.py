"""What holds for the whole document, gathered as its stretches are read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import NO_FALLACY
from .thresholds import Thresholds, logit, sigmoid
from .windows import Window

_SHORT_WORDS = 150


@dataclass
class Tally:
    """Running maxima and sums, so that no reading need be kept."""

    strategies: dict[str, float] = field(default_factory=lambda: {s.id: 0.0 for s in STRATEGIES})
    words: int = 0
    disinformation: float = 0.0
    persuasion: float = 0.0

    def add_strategies(self, windows: Sequence[Window]) -> None:
        """Keeps each strategy's highest probability."""
        for window in windows:
            scores = window.reading.probabilities["persuasion"]
            self.strategies = {id: max(best, scores[id]) for id, best in self.strategies.items()}

    def add_sentences(self, windows: Sequence[Window]) -> None:
        """Counts each sentence by its words."""
        for window in windows:
            scores, words = window.reading.probabilities, len(window.wording.places)
            self.words += words
            self.disinformation += words * logit(scores["disinformation"]["disinformation"])
            self.persuasion += words * logit(max(scores["persuasion"][s.id] for s in STRATEGIES))

    def disinformation_score(self, thresholds: Thresholds) -> float:
        """A mean, so length adds nothing. A short text's mean strays more, and is marked down."""
        short = max(0.0, 1 - self.words / _SHORT_WORDS)
        # In a post or a comment, persuasion tells little: ordinary chat is full of it.
        share = thresholds.persuasion_share * (1 - short)
        mean = ((1 - share) * self.disinformation + share * self.persuasion) / self.words
        mean -= thresholds.short_text_cost * short
        return mean - thresholds.disinformation_spread / math.sqrt(max(1.0, self.words / 20))


def fallacy_probabilities(window: Window, margin: float) -> dict[str, float]:
    """A window's probabilities, with that of any fallacy at a half on the threshold."""
    scores = window.reading.probabilities["fallacy"]
    total = sum(score for label, score in scores.items() if label != NO_FALLACY) or 1.0
    shifted = {label: sigmoid(margin) * score / total for label, score in scores.items()}
    return shifted | {NO_FALLACY: sigmoid(-margin)}
