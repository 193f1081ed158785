"""What a scan gives."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hit:
    """A fallacy or a persuasion technique in the author's own words, in one sentence or two."""

    kind: Literal["fallacy", "persuasion"]
    start: int
    end: int
    label: str
    score: float
    """From 0 to 1. For a fallacy it says that there is one, not that the label is right."""
    words: tuple[str, ...]
    """The words that weighed most, verbatim and in their order."""


@dataclass(frozen=True)
class Stretch:
    """A part of the document that has been read, with its final hits."""

    start: int
    end: int
    hits: tuple[Hit, ...]


@dataclass(frozen=True)
class Scan:
    """A whole document's hits and verdicts."""

    hits: tuple[Hit, ...]
    sentences: int
    fallacy: str
    """The label of the strongest fallacy hit, or `no_fallacy`."""
    fallacy_probabilities: dict[str, float]
    """Those of that hit, or of the most suspect sentence, shifted so that `no_fallacy` is over a
    half exactly when there is no hit."""
    strategies: tuple[str, ...]
    """The strategies that the text holds. Quoted words count, unless rebutted or set off."""
    strategy_probabilities: dict[str, float]
    disinformation: bool
    disinformation_probability: float
    """How much the text reads like disinformation. No fact is checked."""
    quotations_left_out: bool
    """Whether the verdicts leave out words that the author rebuts or sets off as another's."""
