"""Zero-shot chain of thought: reason over the labels, then conclude."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label, discuss
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

_REASONING = ("fallacy/reason", "reasoning")


class CotState(FallacyState):
    reasoning: str


@step(FALLACY)
def reason(state: CotState, run: Run[FallacyOptions]) -> Json:
    return discuss(state, run, *_REASONING, length=220)


@step(FALLACY)
def classify(state: CotState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/conclude", after=[_REASONING])
