"""How sure each stage must be for a passage to go on. docs/checking.md says how they were set."""

from typing import NamedTuple

from ...models.sizes import is_small_embedded
from ...schemas.check import Sensitivity
from .state import CheckRun

STORE_GRAPH = "fallacy_store"


class Thresholds(NamedTuple):
    # A detector's suspicion: its likeliest fallacy's share of that and no_fallacy together.
    judge: float
    # One less the probability of the likeliest innocent reading.
    second_look: float
    # The probability that the charge of a persuasion technique stands.
    persuasion: float


# The store's suspicion, to get past the screen and to be a finding with no model.
SCREEN: dict[Sensitivity, float] = {"low": 0.5, "medium": 0.5, "high": 0.3}
QUICK: dict[Sensitivity, float] = {"low": 0.96, "medium": 0.9, "high": 0.85}

# The store and small models suspect most comments, and a small model excuses many real fallacies.
_SMALL_MODEL: dict[Sensitivity, Thresholds] = {
    "low": Thresholds(0.98, 0.3, 0.9),
    "medium": Thresholds(0.95, 0.3, 0.6),
    "high": Thresholds(0.85, 0.2, 0.1),
}
# Nothing was measured on larger models, so their answers are taken at face value.
_LARGE_MODEL: dict[Sensitivity, Thresholds] = {
    "low": Thresholds(0.8, 0.8, 0.8),
    "medium": Thresholds(0.5, 0.5, 0.5),
    "high": Thresholds(0.25, 0.25, 0.25),
}


def thresholds(run: CheckRun) -> Thresholds:
    sensitivity = run.options.sensitivity
    if run.options.quick:
        return Thresholds(QUICK[sensitivity], 0, 0)
    small = is_small_embedded(run.model.name)
    least = (_SMALL_MODEL if small else _LARGE_MODEL)[sensitivity]
    by_store = run.options.detector == STORE_GRAPH
    return least._replace(judge=QUICK[sensitivity]) if by_store else least
