"""Definition Generation: the model defines the fallacies, then picks by its own definitions."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ..core.conversation import ask_label, failure
from ..core.run import Run
from ..core.steps import step
from .task import FALLACY

_TOKENS_A_DEFINITION = 40
_DEFINING = ("fallacy/define", "definitions")


class GeneratedDefinitionsState(FallacyState):
    definitions: str


@step(FALLACY)
def define(state: GeneratedDefinitionsState, run: Run[FallacyOptions]) -> Json:
    """Asked without the genre's system message, so that one answer serves a model and taxonomy."""
    question = run.prompt("fallacy/define", state)
    length = _TOKENS_A_DEFINITION * len(run.options.taxonomy.labels)
    answer = run.ask([{"role": "user", "content": question}], length=length, shared=True)
    return failure(answer) or {"definitions": answer.text}


@step(FALLACY)
def classify(state: GeneratedDefinitionsState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "fallacy/own_definitions", after=[_DEFINING])
