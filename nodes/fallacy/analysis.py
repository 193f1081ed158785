"""General Fallacy Analysis: analyse the reasoning, then name the fallacy."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label, discuss
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

_ANALYSING = ("fallacy/analyze", "analysis")


class AnalysisState(FallacyState):
    analysis: str


@step(FALLACY)
def analyze(state: AnalysisState, run: Run[FallacyOptions]) -> Json:
    return discuss(state, run, *_ANALYSING)


@step(FALLACY)
def classify(state: AnalysisState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/after_analysis", after=[_ANALYSING])
