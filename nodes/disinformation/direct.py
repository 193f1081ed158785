"""The baselines that give their verdict in one call."""

from pydantic import BaseModel

from ...models.form import Form, prose
from ...schemas.options.base import ClassifyOptions
from ...schemas.options.schemes import DisinformationOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import DisinformationState
from ..core.conversation import ask_form, label_form
from ..core.run import Run
from ..core.steps import step
from .task import DISINFORMATION


class Reasoning(BaseModel):
    reasoning: str | None = prose("your steps, in under 60 words", 600)


class Rephrased(BaseModel):
    rephrased_question: str | None = prose("the question, restated and expanded", 400)


class RephrasedState(DisinformationState):
    rephrased_question: str | None


def method_form(run: Run[DisinformationOptions]) -> Form:
    return label_form(run, before=Reasoning if run.options.method == "z_cot" else None)


@step(DISINFORMATION)
def classify(state: DisinformationState, run: Run[DisinformationOptions]) -> Json:
    return ask_form(state, run, "disinformation/direct", method_form(run))[0]


@step(DISINFORMATION)
def rephrase_and_classify(state: RephrasedState, run: Run[ClassifyOptions]) -> Json:
    form = label_form(run, before=Rephrased)
    update, answer = ask_form(state, run, "disinformation/rephrase", form)
    return update | {"rephrased_question": answer.fields.get("rephrased_question")}
