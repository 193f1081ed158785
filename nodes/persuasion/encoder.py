"""The step of `persuasion_encoder`, and a scan's hits as findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...classifiers.encoder import Query, Weights
from ...classifiers.scanning import Hit, Scan
from ...classifiers.scanning.thresholds import logit, sigmoid
from ...schemas.check import Finding
from ...schemas.corrections import AppliedCorrection
from ...schemas.options.encoder import RhetoricOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import PersuasionEncoderResult, Probability
from ...schemas.state.base import Json
from ...schemas.state.tasks import PersuasionState
from ..core import encoders
from ..core.correcting import corrections_in, overruled, overrules, reason, standing
from ..core.encoders import EncoderState
from ..core.run import Run
from ..core.steps import step
from .spans import TECHNIQUES, strategies_in
from .task import PERSUASION

SCORED_PERSUASION = replace(PERSUASION, result=PersuasionEncoderResult)


class PersuasionEncoderState(PersuasionState, EncoderState):
    strategy_probabilities: dict[str, Probability] | None


@step(SCORED_PERSUASION)
def classify(state: PersuasionEncoderState, run: Run[RhetoricOptions]) -> Json:
    weights, text = encoders.weights_of(run), state["text"]
    hits: Sequence[Hit] = ()
    if encoders.scans(weights):
        scan = encoders.scanned(run, weights, text)
        hits = [hit for hit in scan.hits if hit.kind == "persuasion"]
        shares, strategies = scan.strategy_probabilities, strategies_scanned(text, scan)
    else:
        shares = _whole(run, weights, text)
        strategies = _strategies(shares, [])
    likeliest = max(shares.values(), default=0.0)
    either = {"persuasion": likeliest, "no_persuasion": 1 - likeliest}
    update = encoders.labelled(weights, either) | {"confidence_source": "logprobs"}
    if run.options.explain:
        update["explanation"] = strategies_named(strategies)
    if own := [each for each in corrections_in(run, text) if each.kind == "persuasion"]:
        strategies = [_corrected(each, own, hits, len(text)) for each in strategies]
        label = "persuasion" if any(each["present"] for each in strategies) else "no_persuasion"
        update |= overruled(run, label, own[-1])
    return update | {"strategies": strategies, "strategy_probabilities": shares}


def _corrected(use: Json, own: Sequence[AppliedCorrection], hits: Sequence[Hit], end: int) -> Json:
    """A strategy is present if the user marked it, and absent if they overruled every use of it."""
    ids = [x.id for each in STRATEGIES if each.id == use["strategy"] for x in each.techniques]
    for each in standing(own, "persuasion"):
        if each.label in ids:
            return use | {"present": True, "explanation": reason(each)}
    found = [[(h.label, h.start, h.end)] for h in hits if h.label in ids]
    # Without a finding, it was read from the text as a whole.
    found = found or [[(id, 0, end) for id in ids]]
    gone = all(any(overrules(x, "persuasion", *m) for x in own for m in marks) for marks in found)
    return use | {"present": False, "explanation": reason(own[-1])} if gone else use


def technique_found(text: str, hit: Hit) -> Finding:
    technique = TECHNIQUES[hit.label]
    words = encoders.key_words(hit.words)
    return Finding(
        kind="persuasion",
        label=technique.id,
        name=technique.name,
        quote=text[hit.start : hit.end],
        start=hit.start,
        end=hit.end,
        confidence=hit.score,
        explanation=encoders.reason(technique.definition, words, technique.legitimate_when),
    )


def strategies_scanned(text: str, scan: Scan) -> list[Json]:
    """The six strategies, each with its strongest findings as its reason."""
    hits = sorted((hit for hit in scan.hits if hit.kind == "persuasion"), key=lambda h: -h.score)
    return _strategies(scan.strategy_probabilities, [technique_found(text, hit) for hit in hits])


def strategies_named(strategies: Sequence[Json]) -> str:
    present = {each["strategy"] for each in strategies if each["present"]}
    names = ", ".join(each.name.lower() for each in STRATEGIES if each.id in present)
    return f"Its persuasion: {names}." if names else "No persuasion strategy was found."


def _whole(run: Run[RhetoricOptions], weights: Weights, text: str) -> dict[str, float]:
    """Each strategy's probability, shifted so that its threshold stands at a half."""
    head = weights.head("persuasion")
    found = encoders.read(run, weights, Query(text)).probabilities[head.name]
    if lacking := ", ".join(each.id for each in STRATEGIES if each.id not in found):
        run.warn(f"The weights {weights.name!r} didn't learn {lacking}, so those weren't judged.")
    return {
        each.id: sigmoid(logit(found[each.id]) - logit(head.thresholds.get(each.id, 0.5)))
        for each in STRATEGIES
        if each.id in found
    }


def _strategies(shares: Mapping[str, float], findings: Sequence[Finding]) -> list[Json]:
    return [
        each | {"present": shares[id] >= 0.5 if (id := each["strategy"]) in shares else None}
        for each in strategies_in(findings)
    ]
