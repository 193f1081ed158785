"""The step of `classify`."""

from ...classifiers.encoder import Head, Query, Weights
from ...classifiers.encoder.manifest import OWN_LABELS
from ...schemas.errors import InputError
from ...schemas.inputs import ClassifyInput
from ...schemas.options.encoder import EncoderOptions
from ...schemas.results import ClassifyResult
from ...schemas.state.base import Json
from ..core import encoders
from ..core.encoders import EncoderState
from ..core.run import Run
from ..core.steps import step
from ..core.task import Task


class ClassifyState(EncoderState):
    focus: list[str] | None
    thesis: str | None
    labels: list[str] | None


CLASSIFY = Task(
    name="classify",
    input=ClassifyInput,
    result=ClassifyResult,
    state=ClassifyState,
    options=EncoderOptions,
)


def head_of(weights: Weights) -> Head:
    return weights.head(OWN_LABELS if len(weights.manifest.heads) > 1 else None)


@step(CLASSIFY)
def classify(state: ClassifyState, run: Run[EncoderOptions]) -> Json:
    weights, text = encoders.weights_of(run), state["text"]
    head = head_of(weights)
    reading = encoders.read(run, weights, Query(text, state["focus"] or (), state["thesis"]))
    if reading.written is not None:
        raise InputError(f"The weights {weights.name!r} write their label. Use fallacy_encoder.")
    shares = reading.probabilities[head.name]
    update, chosen = encoders.labelled(weights, shares), head.choose(shares)
    if run.options.explain and chosen:
        update["explanation"] = encoders.weightiest(reading, text, head, chosen[0]) or None
    if head.multi_label:
        return update | {"label": None, "confidence": None, "labels": chosen}
    return update
