"""The disinformation task."""

from ...models.form import Choice
from ...schemas.inputs import TextInput
from ...schemas.options.base import ClassifyOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import DisinformationResult
from ...schemas.state.tasks import DisinformationState
from ..core.conversation import certainty_step
from ..core.task import Task

NO_FACT_CHECK = (
    "The disinformation verdict rests on rhetoric and the model's memory. No facts were checked, "
    "and 'not_flagged' doesn't mean true."
)
_CLEARED = ("not disinformation", "no disinformation", "real", "credible")
_YES_OR_NO = (Choice("disinformation", "Yes", ("fake",)), Choice("not_flagged", "No", _CLEARED))
# DeF-SpeC asks whether the text is real, so True clears it.
_REAL_OR_NOT = (
    Choice("not_flagged", "True", _CLEARED),
    Choice("disinformation", "False", ("fake",)),
)


def _choices(options: ClassifyOptions) -> tuple[Choice, ...]:
    return _REAL_OR_NOT if getattr(options, "method", None) == "def_spec" else _YES_OR_NO


DISINFORMATION = Task(
    name="disinformation",
    input=TextInput,
    result=DisinformationResult,
    state=DisinformationState,
    choices=_choices,
    variables=lambda _: {"strategies": STRATEGIES},
    warnings=lambda _: [NO_FACT_CHECK],
)


query_certainty = certainty_step(DISINFORMATION)
