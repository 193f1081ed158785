"""The persuasion task."""

from ...models.form import Choice
from ...schemas.inputs import TextInput
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import PersuasionResult
from ...schemas.state.tasks import PersuasionState
from ..core.conversation import certainty_step
from ..core.task import Task

LABELS = (Choice("persuasion", "persuasion"), Choice("no_persuasion", "no_persuasion"))

PERSUASION = Task(
    name="persuasion",
    input=TextInput,
    result=PersuasionResult,
    state=PersuasionState,
    choices=lambda _: LABELS,
    variables=lambda _: {"strategies": STRATEGIES},
)

query_certainty = certainty_step(PERSUASION)
