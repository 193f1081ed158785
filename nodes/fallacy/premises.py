"""Premises & Conclusion: set the argument out, and test the step between them."""

from ...schemas.options.schemes import PremisesOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label, discuss
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

_EXTRACTING = ("fallacy/extract_premises", "premises")
_ANALYSING = ("fallacy/analyze_premises", "analysis")


class PremisesState(FallacyState):
    # With the conclusion.
    premises: str
    analysis: str


@step(FALLACY)
def extract_premises(state: PremisesState, run: Run[PremisesOptions]) -> Json:
    return discuss(state, run, *_EXTRACTING, length=140)


@step(FALLACY)
def analyze(state: PremisesState, run: Run[PremisesOptions]) -> Json:
    return discuss(state, run, *_ANALYSING, after=[_EXTRACTING])


@step(FALLACY)
def classify(state: PremisesState, run: Run[PremisesOptions]) -> Json:
    return ask_label(state, run, "fallacy/after_premises", after=[_EXTRACTING, _ANALYSING])
