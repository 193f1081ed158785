"""The baselines that give their verdict in one call."""

from pydantic import BaseModel

from ...models.form import Form, prose
from ...models.loading import DEFAULT_MODEL
from ...schemas.options.base import ClassifyOptions
from ...schemas.options.schemes import DisinformationOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import DisinformationState
from ..core.conversation import ask_form, label_form
from ..core.run import Run
from ..core.steps import step
from .task import DISINFORMATION

# The default model seldom says yes. This is from dev rows: see docs/benchmarks.md.
_THRESHOLD = 0.1


class Reasoning(BaseModel):
    reasoning: str | None = prose("your steps, in under 60 words", 600)


class Rephrased(BaseModel):
    rephrased_question: str | None = prose("the question, restated and expanded", 400)


class RephrasedState(DisinformationState):
    rephrased_question: str | None


def at_threshold(update: Json, run: Run[DisinformationOptions], default: float) -> Json:
    """The verdict by its probability: at the call's threshold, or the default model's `default`."""
    usual = run.model.name == DEFAULT_MODEL and run.options.method == "van"
    threshold = getattr(run.options, "threshold", None) or (usual and default)
    shares = update.get("probabilities") or {}
    if not threshold or update["status"] != "ok":
        return update
    if len(shares) < 2:
        run.warn("The model gave no probabilities, so the threshold was not used.")
        return update
    label = "disinformation" if shares["disinformation"] >= threshold else "not_flagged"
    if label == update["label"]:
        return update
    # What the model wrote argues for its own answer.
    why = f"Its probability is {shares['disinformation']:.2g}, and the threshold is {threshold:g}."
    changed = {"label": label, "reply_label": label, "confidence": shares[label], "turns": []}
    return update | changed | {"explanation": why if run.options.explain else None}


def method_form(run: Run[DisinformationOptions]) -> Form:
    return label_form(run, before=Reasoning if run.options.method == "z_cot" else None)


@step(DISINFORMATION)
def classify(state: DisinformationState, run: Run[DisinformationOptions]) -> Json:
    update, _ = ask_form(state, run, "disinformation/direct", method_form(run))
    return at_threshold(update, run, _THRESHOLD)


@step(DISINFORMATION)
def rephrase_and_classify(state: RephrasedState, run: Run[ClassifyOptions]) -> Json:
    form = label_form(run, before=Rephrased)
    update, answer = ask_form(state, run, "disinformation/rephrase", form)
    return update | {"rephrased_question": answer.fields.get("rephrased_question")}
