"""General Fallacy Analysis with Warm Up: restate the argument before analysing it."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label, discuss
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

_RESTATING = ("fallacy/warm_up", "restatement")
_ANALYSING = ("fallacy/analyze_further", "analysis")


class WarmUpState(FallacyState):
    restatement: str
    analysis: str


@step(FALLACY)
def warm_up(state: WarmUpState, run: Run[FallacyOptions]) -> Json:
    return discuss(state, run, *_RESTATING, length=80)


@step(FALLACY)
def analyze(state: WarmUpState, run: Run[FallacyOptions]) -> Json:
    return discuss(state, run, *_ANALYSING, after=[_RESTATING])


@step(FALLACY)
def classify(state: WarmUpState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/after_analysis", after=[_RESTATING, _ANALYSING])
