"""The steps of `fallacy_fused`: the store shortlists, the model judges, and the two are weighed."""

from dataclasses import replace

from ...classifiers.fusion import completed, fitted_weights, fuse, fuse_uncalibrated
from ...classifiers.ridge import Prediction
from ...models.sizes import is_small_embedded
from ...retrieval import Pattern
from ...retrieval.store.records import digest
from ...schemas.options.fused import FusedOptions
from ...schemas.results import Probability
from ...schemas.state.base import Json
from ..core.conversation import ask_certainty, ask_label
from ..core.run import Run
from ..core.steps import step
from ..retrieval.examples import shown
from ..retrieval.explanations import finished_prose
from ..retrieval.learned import learned
from ..retrieval.stores import store_of
from .classifier import (
    ClassifierState,
    grounds,
    is_current,
    label_by,
    lacking,
    predict,
    store_alone,
)
from .task import FALLACY

FusedRun = Run[FusedOptions]

_SHORTLIST = 5
_PATTERNS_SHOWN = 3

MODEL_LEADS = (
    "The model's answer leads, and is not calibrated. `rhetograph store calibrate` weighs it "
    "against the store's on labelled rows of your own."
)


class FusedState(ClassifierState):
    # Those of the shortlisted labels.
    patterns: dict[str, list[str]] | None
    # Each side's own. The store's are None if it was sure enough to settle the label alone.
    store_probabilities: dict[str, Probability] | None
    model_probabilities: dict[str, Probability] | None
    # A hash of the classifier and the prompt, which a calibration must have been fitted for.
    setup: str | None


@step(FALLACY)
def shortlist(state: FusedState, run: FusedRun) -> Json:
    """The store's probabilities, and for its likeliest labels what the model is to be shown."""
    # The model comes first, so that a missing key doesn't wait for the embedder to load.
    options, small = run.options, is_small_embedded(run.model.name)
    classifier, prediction = predict(state, run)
    shares = prediction.probabilities
    if options.cascade and shares:
        aside = replace(run, warnings=[])
        update = store_alone(aside, shares, classifier.key)
        if update["confidence"] >= options.cascade_confidence:
            run.warn(*aside.warnings, "The store was sure, so the model was not asked.")
            return update | (grounds(run, update["label"], prediction) if options.explain else {})
    count = options.shortlist
    if count is None:
        count = 0 if small else _SHORTLIST
    setup = digest(classifier.key, count, options.reasoning_effort)
    return _shortlisted(state, run, prediction, count) | {
        "store_probabilities": shares,
        "setup": setup,
    }


def _shortlisted(state: FusedState, run: FusedRun, prediction: Prediction, count: int) -> Json:
    likeliest = sorted(prediction.nearest, key=prediction.probabilities.__getitem__, reverse=True)
    # In no telling order, so that the model's answer stays its own.
    labels = sorted(likeliest[:count], key=lambda label: digest(state["text"], label))
    if not labels:
        return {"patterns": {}}
    matches = [prediction.nearest[label] for label in labels]
    patterns = learned(store_of(run), Pattern, run.options.taxonomy, run.warn)
    return {
        "examples": shown(run, [(m.record, m.label, round(m.score, 4)) for m in matches]),
        "patterns": {label: patterns.get(label, [])[:_PATTERNS_SHOWN] for label in labels},
    }


@step(FALLACY, needs=("patterns",), when=lambda state: state["store_probabilities"] is not None)
def judge(state: FusedState, run: FusedRun) -> Json:
    """The model may pick any label, so that a shortlist that is wrong can't hold it back."""
    # Words are slow in process, and would be wasted on a label that is then outweighed.
    explain = run.options.explain and not run.model.name.startswith("hf:")
    asking = replace(run, options=run.options.model_copy(update={"explain": explain}))
    update = ask_label(state, asking, "fallacy/judge")
    return update | {"model_probabilities": update.get("probabilities")}


# A label that was edited after the model gave it is left as it is.
@step(FALLACY, when=lambda state: state["label"] and state["label"] == state["reply_label"])
def combine(state: FusedState, run: FusedRun) -> Json:
    taxonomy, store = run.options.taxonomy, store_of(run)
    shares, label, scored = (
        state["store_probabilities"] or {},
        state["label"],
        state["model_probabilities"],
    )
    if unknown := lacking(run, shares):
        run.warn(
            f"The store {store.name} has too few examples to judge {unknown}, so the model alone "
            "judged those labels."
        )
    if not (shares and label):
        return {}
    fitted = fitted_weights(store, run.model.name, taxonomy.name)
    if fitted and fitted.scored != bool(scored):
        kind = "with" if fitted.scored else "without"
        run.warn(
            f"The store {store.name} was calibrated on replies {kind} logprobs, unlike this one, "
            "so that fit was not used."
        )
        fitted = None
    if fitted is None and not is_small_embedded(run.model.name):
        run.warn(MODEL_LEADS)
        return {}
    calibrated = is_current(run, store, fitted, state["setup"] or "")
    model_says = completed(label, scored, taxonomy.ids)
    both = fuse(fitted, shares, model_says) if fitted else fuse_uncalibrated(shares, model_says)
    update = label_by(run, both, calibrated)
    return update if update["label"] == label else update | {"explanation": None}


@step(FALLACY, enabled=lambda run: run.options.ask_certainty or run.options.min_confidence > 0)
def query_certainty(state: FusedState, run: FusedRun) -> Json:
    if state["confidence"] is not None and not run.options.ask_certainty:
        return {"confidence": state["confidence"]}
    return ask_certainty(state, run)


@step(FALLACY, enabled=lambda run: run.options.explain, when=lambda state: not state["explanation"])
def explain(state: FusedState, run: FusedRun) -> Json:
    """Reasons for the label that won, which may not be the one that the model gave."""
    label = run.options.taxonomy.label(state["label"] or "")
    question = run.question("fallacy/explain", state, label=label)
    reasons = finished_prose(run.ask(question, length=96))
    if reasons is None:
        run.warn("The model gave no explanation.")
    return {"explanation": reasons}
