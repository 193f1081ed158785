"""The task of learning from a store's examples, and its state."""

from ...retrieval import Example
from ...schemas.learning import LearnInput, LearnOptions, LearnResult
from ...schemas.outputs import CandidateDict, LearnedDict
from ...schemas.results import Status
from ...schemas.state.base import Json, State
from ...schemas.state.tasks import Shown
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from ..core.run import Run
from ..core.task import Task
from ..retrieval.stores import store_of


class Mistake(Shown):
    # The label that the model gave in place of the right one.
    given: str


class LearnState(State):
    labels: list[str] | None
    dev: list[Json] | None
    status: Status | None
    # By label, the examples to learn from, and those that the candidates are scored on.
    examples: dict[str, list[Example]]
    held_out: list[Shown]
    # Each candidate's patterns, its score, and the best one's patterns and mistakes.
    pattern_sets: list[dict[str, list[LearnedDict]]]
    candidates: list[CandidateDict]
    patterns: list[LearnedDict]
    mistakes: list[Mistake]
    definitions: list[LearnedDict]
    guidelines: list[LearnedDict]


LEARNING = Task(
    name="learning", input=LearnInput, result=LearnResult, state=LearnState, options=LearnOptions
)


def taxonomy_of(run: Run[LearnOptions]) -> Taxonomy:
    return run.options.taxonomy or store_of(run).taxonomy or load_taxonomy("general")
