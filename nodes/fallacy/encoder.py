"""The step of `fallacy_encoder`."""

from collections import Counter
from collections.abc import Mapping

from ...classifiers.encoder import Head, Query, Weights
from ...classifiers.scanning.wording import readable
from ...schemas.errors import InputError
from ...schemas.options.encoder import FallacyEncoderOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState
from ...schemas.taxonomy import NO_FALLACY
from ..core import encoders
from ..core.correcting import corrections_in, overruled, overrules, standing
from ..core.encoders import EncoderState
from ..core.run import Resources, Run
from ..core.steps import step
from .task import FALLACY

EncoderRun = Run[FallacyEncoderOptions]

_RANKED = 5


class FallacyEncoderState(FallacyState, EncoderState):
    ranking: list[str] | None


def with_own_taxonomy(
    options: FallacyEncoderOptions, resources: Resources
) -> FallacyEncoderOptions:
    """`options`, with the taxonomy that their weights learned unless they name another."""
    weights = encoders.weights_in(options, resources)
    if weights is None or "taxonomy" in options.model_fields_set:
        return options
    return options.model_copy(
        update={"taxonomy": weights.head("fallacy").taxonomy or options.taxonomy}
    )


@step(FALLACY)
def classify(state: FallacyEncoderState, run: EncoderRun) -> Json:
    text = "\n".join(state["focus"] or ()) or state["text"]
    own = corrections_in(run, text)
    for each in reversed(standing(own, "fallacy")):
        if label := run.options.taxonomy.covering(each.label or ""):
            return overruled(run, label, each) | {"ranking": [label]}
    update = _read(state, run)
    rejections = [each for each in own if each.kind == "fallacy" and not each.label]
    if (
        not rejections
        or update["label"] == NO_FALLACY
        or not run.options.taxonomy.allows_no_fallacy
    ):
        return update
    # Another sentence of the text may still hold a fallacy.
    weights = encoders.weights_of(run)
    hits = encoders.scanned(run, weights, text).hits if encoders.scans(weights) else ()
    found = [(h.label, h.start, h.end) for h in hits if h.kind == "fallacy"]
    found = found or [(update["label"], 0, len(text))]
    left = [x for x in found if not any(overrules(each, "fallacy", *x) for each in rejections)]
    if len(left) == len(found):
        return update
    if left:
        return _read({**state, "focus": [text[start:end] for _, start, end in left]}, run)
    return update | overruled(run, NO_FALLACY, rejections[-1]) | {"ranking": [NO_FALLACY]}


def _read(state: FallacyEncoderState, run: EncoderRun) -> Json:
    weights, taxonomy = encoders.weights_of(run), run.options.taxonomy
    head, text, focus = weights.head("fallacy"), state["text"], state["focus"] or []
    if encoders.scans(weights):
        # These weights learned from sentences without their context.
        text, focus = "\n".join(focus) or text, []
        if taxonomy.allows_no_fallacy:
            return _by_sentence(run, weights, text)
        text = readable(text) or text
    reading = encoders.read(run, weights, Query(text, focus, taxonomy=taxonomy))
    found = reading.probabilities[head.name]
    if reading.written is not None:
        return _written(run, weights, found)
    update = encoders.labelled(weights, _in_taxonomy(run, weights, head, found))
    return _explained(run, update, encoders.weightiest(reading, text, head, update["label"]))


def _by_sentence(run: EncoderRun, weights: Weights, text: str) -> Json:
    """Whether there is a fallacy is settled first, since many labels share that probability."""
    scan = encoders.scanned(run, weights, text)
    shares = _in_taxonomy(run, weights, weights.head("fallacy"), scan.fallacy_probabilities)
    fallacy = max((label for label in shares if label != NO_FALLACY), key=shares.__getitem__)
    label = NO_FALLACY if shares[NO_FALLACY] > 0.5 else fallacy
    hits = [hit for hit in scan.hits if hit.kind == "fallacy" and label != NO_FALLACY]
    words = max(hits, key=lambda hit: hit.score).words if hits else ()
    return _explained(run, encoders.labelled(weights, shares, label), encoders.key_words(words))


def _written(run: EncoderRun, weights: Weights, found: Mapping[str, float]) -> Json:
    """Weights that write their label give no probabilities, and may write what is no label."""
    covering = (run.options.taxonomy.covering(label) for label in found if found[label])
    label = next(covering, None)
    update = {"status": "ok" if label else "unparsed", "model": encoders.model_name(weights)}
    return update | {"label": label}


def _in_taxonomy(
    run: EncoderRun, weights: Weights, head: Head, found: Mapping[str, float]
) -> dict[str, float]:
    taxonomy = run.options.taxonomy
    shares: Counter[str] = Counter()
    for label in head.labels:
        if covering := taxonomy.covering(label):
            shares[covering] += found.get(label, 0.0)  # pyright: ignore[reportArgumentType]
    if len(shares) < 2:
        raise InputError(
            f"The weights {weights.name!r} know fewer than two labels of the taxonomy "
            f"{taxonomy.name}. Leave the taxonomy out, or train weights on it."
        )
    if lacking := ", ".join(label for label in taxonomy.ids if label not in shares):
        run.warn(f"The weights {weights.name!r} didn't learn {lacking}, so they never pick those.")
    return encoders.among(shares, taxonomy.ids)


def _explained(run: EncoderRun, update: Json, words: str) -> Json:
    label, shares = run.options.taxonomy.label(update["label"]), update["probabilities"]
    ranking = sorted(shares, key=lambda id: (id != label.id, -shares[id]))[:_RANKED]
    why = encoders.reason(label.definition, words, label.legitimate_when)
    return update | {"ranking": ranking, "explanation": why if run.options.explain else None}
