"""The schemes of Pan et al. that ask for the label at once."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY


@step(FALLACY, name="classify")
def classify_by_names(state: FallacyState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/zero_shot")


@step(FALLACY, name="classify")
def classify_by_definitions(state: FallacyState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/definitions")


@step(FALLACY, name="classify")
def classify_by_logical_forms(state: FallacyState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/logical_forms")
