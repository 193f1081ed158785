"""The thresholds that are stored beside a set of weights. All of them are in logits."""

import math
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from ...schemas.errors import InputError

FILE = "scanning.json"


class Level(BaseModel):
    """What one sensitivity takes for a finding."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fallacy: float
    technique: float
    strategy_shift: float
    disinformation: float
    false_alarms: dict[str, float]
    """The shares of sound dev texts that these flag."""


class Thresholds(BaseModel):
    """Every sensitivity's thresholds, and how they follow a document's length."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    levels: dict[str, Level]
    strategies: dict[str, float]
    pair_gate: float
    """A sentence whose fallacy score reaches this is also read with its neighbours."""
    pair_cost: float
    """What a pair must score above a single sentence, since it is one more chance to err."""
    free_sentences: int
    fallacy_slope: float
    technique_slope: float
    """By how much a threshold must rise for sound prose to pass it e times less often."""
    persuasion_share: float
    """The part that persuasion has in an article's disinformation score, beside that head's own."""
    disinformation_spread: float
    """How far above a long sound text's score that of one sound sentence may stray."""
    short_text_cost: float = 0.0
    """What a text of a few words must score above an article, since chat is often heated."""

    def lengthening(self, sentences: int) -> float:
        """Times a slope: the rise that keeps a long text's false alarms at a short one's."""
        return math.log(max(1.0, sentences / self.free_sentences))


def read_thresholds(folder: Path) -> Thresholds:
    """The thresholds of the weights in a folder."""
    try:
        return Thresholds.model_validate_json((folder / FILE).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(
            f"The weights {folder.name} can't scan a document: their {FILE} is missing, damaged "
            "or from a newer version. Use the shipped weights, or the *_encoder graphs."
        ) from error


def logit(probability: float) -> float:
    """The log of the odds, kept finite."""
    probability = min(max(probability, 1e-7), 1 - 1e-7)
    return math.log(probability / (1 - probability))


def sigmoid(value: float) -> float:
    """The probability that has this logit."""
    return 1 / (1 + math.exp(-value))
