"""The steps of the store's classifier, and the decision that `fallacy_fused` shares with it."""

from typing import Any

from ...classifiers.fusion import Shares, Weights, fitted_weights, fuse
from ...classifiers.ridge import Classifier, Prediction, classifier_of
from ...models.scope import current_scope
from ...retrieval import ExampleStore
from ...schemas.errors import InputError
from ...schemas.options.fused import ClassifierOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import FallacyState, Shown
from ..core.run import Run
from ..core.steps import step
from ..retrieval.examples import as_shown
from ..retrieval.stores import store_of

_RANKED = 5

UNCALIBRATED = (
    "The confidence is not calibrated. `rhetograph store calibrate` fits it on labelled rows of "
    "your own."
)


class ClassifierState(FallacyState):
    ranking: list[str] | None
    examples: list[Shown] | None


def predict(state: FallacyState, run: Run[ClassifierOptions]) -> tuple[Classifier, Prediction]:
    """What the call's store makes of its text."""
    store = store_of(run)
    current_scope().progress("reading the store's examples")
    classifier = classifier_of(store, run.options.taxonomy)
    if (used := len(classifier.examples)) < classifier.stored:
        run.warn(
            f"The classifier learned from the newest {used:,} of the {classifier.stored:,} "
            f"examples in the store {store.name}."
        )
    return classifier, classifier.predict(
        state["text"], state["focus"], exclude_own_text=run.options.exclude_own_text
    )


def lacking(run: Run[ClassifierOptions], known: Shares) -> str:
    """The labels of the taxonomy that the store can't judge."""
    return ", ".join(label for label in run.options.taxonomy.ids if label not in known)


def store_alone(run: Run[ClassifierOptions], shares: Shares, setup: str) -> Json:
    """The update by the classifier's probabilities, calibrated if they have been."""
    store = store_of(run)
    if unknown := lacking(run, shares):
        run.warn(
            f"The store {store.name} has no examples of {unknown}, so its classifier never picks "
            "those labels."
        )
    weights = fitted_weights(store, None, run.options.taxonomy.name)
    calibrated = is_current(run, store, weights, setup)
    return label_by(run, fuse(weights or Weights(), shares), calibrated)


def is_current(run: Run[Any], store: ExampleStore, weights: Weights | None, setup: str) -> bool:
    """Whether the weights were fitted for things as they are now. If not, the call says so."""
    if weights is None:
        run.warn(UNCALIBRATED)
    elif weights.setup != setup:
        run.warn(
            f"The store {store.name} or the options have changed since it was calibrated, so the "
            "confidence no longer is. Run `rhetograph store calibrate` again."
        )
    return weights is not None and weights.setup == setup


def label_by(run: Run[ClassifierOptions], shares: Shares, calibrated: bool) -> Json:
    ranking = sorted(shares, key=shares.__getitem__, reverse=True)
    return {
        "status": "ok",
        "label": ranking[0],
        "confidence": shares[ranking[0]],
        "confidence_source": "calibrated" if calibrated else "logprobs",
        "probabilities": {label: shares.get(label, 0.0) for label in run.options.taxonomy.ids},
        "ranking": ranking[:_RANKED],
    }


def grounds(run: Run[ClassifierOptions], label: str, prediction: Prediction) -> Json:
    """What the classifier can say for a label: its definition, and its nearest example."""
    entry, match = run.options.taxonomy.label(label), prediction.nearest.get(label)
    why = f"The text resembles the stored examples of {entry.name}. {entry.definition}"
    if match is None:
        return {"explanation": why}
    return {"explanation": why, "examples": [as_shown(match.record, label, round(match.score, 4))]}


@step()
def classify(state: ClassifierState, run: Run[ClassifierOptions]) -> Json:
    classifier, prediction = predict(state, run)
    if not prediction.probabilities:
        raise InputError(
            f"The store {store_of(run).name} needs examples of at least two labels of the taxonomy "
            f"{run.options.taxonomy.name}, and has {len(classifier.labels)}. Add some with "
            "`rhetograph store add`, or name the taxonomy that its examples are labelled in."
        )
    update = store_alone(run, prediction.probabilities, classifier.key)
    if run.options.explain:
        update |= grounds(run, update["label"], prediction)
    return update


@step(enabled=lambda run: run.options.min_confidence > 0)
def abstain(state: ClassifierState, run: Run[ClassifierOptions]) -> Json:
    """The probabilities and the ranking stay, so that a caller can still see what was close."""
    confidence, least = state["confidence"], run.options.min_confidence
    if confidence is not None and confidence >= least:
        return {}
    known = "unknown" if confidence is None else f"{confidence:.2f}"
    run.warn(f"The confidence is {known}, and min_confidence asks for {least:g}.")
    withdrawn = dict.fromkeys(["label", "confidence", "confidence_source", "explanation"])
    return withdrawn | {"status": "abstained"}
