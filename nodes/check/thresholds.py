"""How sure each stage must be for a passage to go on. docs/checking.md says how they were set."""

from dataclasses import dataclass

from ...schemas.check import CheckOptions, Sensitivity


@dataclass(frozen=True)
class Thresholds:
    # The store's probability of any fallacy, below which the screen passes a passage as harmless.
    screen: float
    # The same, for a finding by the store alone.
    quick: float
    # The detector's probability of any fallacy.
    judge: float
    # The second look's probability that the charge stands.
    second_look: float
    # The same for a persuasion technique.
    persuasion: float


_NEUTRAL: dict[Sensitivity, Thresholds] = {
    "low": Thresholds(screen=0.1, quick=0.9, judge=0.8, second_look=0.8, persuasion=0.8),
    "medium": Thresholds(screen=0.1, quick=0.8, judge=0.5, second_look=0.5, persuasion=0.5),
    "high": Thresholds(screen=0.1, quick=0.6, judge=0.25, second_look=0.25, persuasion=0.25),
}


def thresholds(options: CheckOptions) -> Thresholds:
    return _NEUTRAL[options.sensitivity]
