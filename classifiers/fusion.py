"""Combining the store's probabilities with a model's."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, ValidationError

from ..retrieval.store.example_store import ExampleStore
from ..retrieval.store.records import Calibration, Frozen
from ..schemas.errors import StoreError
from ..schemas.taxonomy import NO_FALLACY

Shares = Mapping[str, float]

# Neither side can veto a label: this is added to every probability.
_FLOOR = 1e-5


class Weights(Frozen):
    """A label's score is its offset and both sides' log-probabilities, each times its weight."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    store: float = 1
    model: float = 0
    offsets: dict[str, float] = Field(default_factory=dict[str, float])
    setup: str = Field(default="", description="A hash of the classifier and prompt it fits.")
    scored: bool = Field(default=True, description="Whether the model gave probabilities.")


# Chosen on the dev rows of logic, and of reddit_sahai.
_WHICH, _WHETHER = Weights(model=0.3), Weights(model=0.1)


def fitted_weights(store: ExampleStore, model: str | None, taxonomy: str) -> Weights | None:
    """What `calibrate` left in the store for this model, or with None for the classifier alone."""
    for fit in store.records(Calibration):
        if (fit.model, fit.taxonomy) == (model, taxonomy):
            try:
                return Weights.model_validate(fit.values)
            except ValidationError:
                raise StoreError(
                    f"A calibration in the store {store.name} is damaged, or from a newer "
                    f"Rhetograph. Upgrade, or run: rhetograph store remove {store.name} "
                    f"--id {fit.id}"
                ) from None
    return None


def completed(label: str, known: Shares | None, labels: Sequence[str]) -> dict[str, float]:
    """A model's answer as a probability for every label. Those unnamed share what is left."""
    known = known or {label: 1.0}
    rest = max(1 - sum(known.values()), 0) / max(len(labels) - len(known), 1)
    return {each: known.get(each, rest) for each in labels}


def evidence(shares: Shares, labels: Sequence[str]) -> NDArray[Any]:
    return np.log(np.array([shares.get(label, 0) for label in labels]) + _FLOOR)


def fuse(weights: Weights, store: Shares, model: Shares | None = None) -> dict[str, float]:
    """One distribution. A label that the store knows nothing of keeps the model's probability."""
    model, labels = model or {}, list(store)
    scores = weights.store * evidence(store, labels) + weights.model * evidence(model, labels)
    scores += [weights.offsets.get(label, 0) for label in labels]
    raised = np.exp(scores - scores.max())
    unknown = {label: share for label, share in model.items() if label not in store}
    shares = raised / raised.sum() * max(1 - sum(unknown.values()), 0)
    return dict(zip(labels, shares.tolist(), strict=True)) | unknown


def fuse_uncalibrated(store: Shares, model: Shares) -> dict[str, float]:
    """With a small model, which is a better judge of which fallacy than of whether there is one."""
    shares = fuse(_WHICH, store, model)
    if NO_FALLACY not in store:
        return shares
    sound = fuse(_WHETHER, store, model)[NO_FALLACY]
    rest = sum(share for label, share in shares.items() if label != NO_FALLACY)
    scale = (1 - sound) / rest if rest else 0
    return {label: share * scale for label, share in shares.items()} | {NO_FALLACY: sound}
