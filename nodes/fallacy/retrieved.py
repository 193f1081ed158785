"""The verdicts that show the model what was taken from a store."""

from ...schemas.options.base import FallacyOptions
from ...schemas.state.base import Json
from ..core.conversation import ask_label
from ..core.run import Run
from ..core.steps import step
from ..retrieval.examples import ExamplesState
from ..retrieval.learned import DefinitionsState, GuidelinesState, PatternsState
from .task import FALLACY


class ExamplesAndPatternsState(ExamplesState, PatternsState):
    pass


@step(FALLACY, name="classify", needs=("examples",))
def classify_by_examples(state: ExamplesState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "retrieval/examples")


@step(FALLACY, name="classify", needs=("patterns",))
def classify_by_patterns(state: PatternsState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "retrieval/patterns")


@step(FALLACY, name="classify", needs=("definitions",))
def classify_by_learned_definitions(state: DefinitionsState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "retrieval/definitions")


@step(FALLACY, name="classify", needs=("guidelines",))
def classify_by_guidelines(state: GuidelinesState, run: Run[FallacyOptions]) -> Json:
    return ask_label(state, run, "retrieval/guidelines")


@step(FALLACY, name="classify", needs=("examples", "patterns"))
def classify_by_examples_and_patterns(
    state: ExamplesAndPatternsState, run: Run[FallacyOptions]
) -> Json:
    return ask_label(state, run, "retrieval/examples_and_patterns")
