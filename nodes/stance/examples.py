"""The stance schemes that show the model examples: fixed ones, or the nearest stored ones."""

import tomllib
from pathlib import Path

from ...schemas.options.base import StanceOptions
from ...schemas.options.schemes import FewShotStanceOptions
from ...schemas.options.store import DynamicStanceOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import Shown, StanceState
from ..core.conversation import ask_label
from ..core.run import Run
from ..core.steps import step
from ..retrieval.examples import nearest_examples
from .task import STANCE, choices_for

_DEMONSTRATIONS = tomllib.loads(
    Path(__file__).with_name("demonstrations.toml").read_text(encoding="utf-8")
)


class StanceExamplesState(StanceState):
    examples: list[Shown]


@step(STANCE)
def load_examples(state: StanceExamplesState, run: Run[FewShotStanceOptions]) -> Json:
    own = run.options.demonstrations
    texts: Json = {**own} if own else _DEMONSTRATIONS["texts"]
    topic = None if own else _DEMONSTRATIONS["topic"]
    labels = [choice.id for choice in choices_for(run.options) if choice.id in texts]
    return {"examples": [Shown(text=texts[label], label=label, topic=topic) for label in labels]}


@step(STANCE, name="classify", needs=("examples",))
def classify_by_fixed(state: StanceExamplesState, run: Run[StanceOptions]) -> Json:
    return ask_label(state, run, "stance/few_shot")


@step(STANCE)
def retrieve(state: StanceExamplesState, run: Run[DynamicStanceOptions]) -> Json:
    labels = [choice.id for choice in choices_for(run.options)]
    return {"examples": nearest_examples(state, run, labels)}


@step(STANCE, name="classify", needs=("examples",))
def classify_by_retrieved(state: StanceExamplesState, run: Run[StanceOptions]) -> Json:
    return ask_label(state, run, "retrieval/stance")
