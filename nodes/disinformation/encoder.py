"""The step of `disinformation_encoder`."""

from dataclasses import replace

from ...classifiers.encoder import Query, Weights
from ...classifiers.scanning import Scan
from ...schemas.check import RHETORIC_ONLY
from ...schemas.options.encoder import RhetoricOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import DisinformationState
from ..core import encoders
from ..core.correcting import corrections_in, overruled, standing
from ..core.encoders import EncoderState
from ..core.run import Run
from ..core.steps import step
from ..persuasion.encoder import strategies_named, strategies_scanned
from .task import DISINFORMATION

BY_RHETORIC = replace(DISINFORMATION, warnings=lambda _: [RHETORIC_ONLY])


class DisinformationEncoderState(DisinformationState, EncoderState):
    pass


@step(BY_RHETORIC)
def classify(state: DisinformationEncoderState, run: Run[RhetoricOptions]) -> Json:
    weights, text = encoders.weights_of(run), state["text"]
    for each in standing(corrections_in(run, text), "disinformation"):
        return overruled(run, each.label or "", each)
    head = weights.head("disinformation")
    if encoders.scans(weights):
        update = verdict_scanned(weights, text, encoders.scanned(run, weights, text))
    else:
        reading = encoders.read(run, weights, Query(text))
        update = encoders.labelled(weights, reading.probabilities[head.name])
        update["explanation"] = encoders.weightiest(reading, text, head, update["label"]) or None
    return update if run.options.explain else update | {"explanation": None}


def verdict_scanned(weights: Weights, text: str, scan: Scan) -> Json:
    """The verdict on a whole text, with the persuasion that was found in it."""
    share, strategies = scan.disinformation_probability, strategies_scanned(text, scan)
    update = encoders.labelled(weights, {"disinformation": share, "not_flagged": 1 - share})
    reads = "reads" if scan.disinformation else "doesn't read"
    why = f"Taken as a whole, its wording {reads} like disinformation."
    if scan.quotations_left_out:
        why += " That leaves out what it only quotes or rebuts: to judge that, check it alone."
    return update | {
        "strategies": strategies,
        "explanation": f"{why} {strategies_named(strategies)}",
    }
