"""The step of `stance_encoder`."""

from ...classifiers.encoder import Query
from ...schemas.options.encoder import StanceEncoderOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import StanceState
from ..core import encoders
from ..core.correcting import corrections_in, overruled, standing
from ..core.encoders import EncoderState
from ..core.run import Run
from ..core.steps import step
from .task import STANCE

_READS_AS = {
    "for": "The text reads as an argument for",
    "against": "The text reads as an argument against",
    "no_argument": "The text reads as no argument for or against",
}


class StanceEncoderState(StanceState, EncoderState):
    pass


@step(STANCE)
def classify(state: StanceEncoderState, run: Run[StanceEncoderOptions]) -> Json:
    weights, subject = encoders.weights_of(run), state["thesis"] or state["topic"]
    for each in standing(corrections_in(run, state["text"], subject), "stance"):
        return overruled(run, each.label or "", each)
    head = weights.head("stance")
    reading = encoders.read(run, weights, Query(state["text"], thesis=subject))
    labels = [choice.id for choice in STANCE.choices(run.options)]
    if lacking := " or ".join(label for label in labels if label not in head.labels):
        run.warn(f"The weights {weights.name!r} didn't learn {lacking}, so they never pick it.")
    update = encoders.labelled(weights, encoders.among(reading.probabilities[head.name], labels))
    if run.options.explain:
        update["explanation"] = f"{_READS_AS[update['label']]} “{subject}”."
    return update
