"""Fitting the weights that combine a store's probabilities with a model's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..classifiers.fusion import Shares, Weights, evidence, fuse
from ..evals.datasets import Item
from ..evals.scoring.answers import Answer
from ..evals.scoring.reliability import calibration

_FOLDS = 5
# How firmly the weights and the offsets keep to where they start, when the rows are few.
_PULL_ON_WEIGHTS, _PULL_ON_OFFSETS = 4.0, 2.0


class Opinions(NamedTuple):
    """A labelled row, and what each side made of it. `model` is None if none was asked."""

    item: Item
    store: Shares
    model: Shares | None = None


def fit(rows: Sequence[Opinions], start: Weights) -> Weights:
    """The weights near `start` under which the right labels are likeliest."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp, softmax

    labels = list(rows[0].store)
    right = np.array([[label in row.item.labels for label in labels] for row in rows])
    sides = np.array([[evidence(side or {}, labels) for side in row[1:]] for row in rows])
    # A row of a label that the store doesn't know says nothing about its weight.
    right, sides = right[right.any(axis=1)], sides[right.any(axis=1)]
    first = np.array([start.store, start.model, *(start.offsets.get(x, 0) for x in labels)])
    pull = np.array([_PULL_ON_WEIGHTS] * 2 + [_PULL_ON_OFFSETS] * len(labels))

    def loss(values: Any) -> tuple[float, Any]:
        scores = np.einsum("s,rsl->rl", values[:2], sides) + values[2:]
        of_right = np.where(right, scores, -np.inf)
        missed = np.subtract(logsumexp(scores, axis=1), logsumexp(of_right, axis=1)).sum()
        excess = softmax(scores, axis=1) - softmax(of_right, axis=1)
        slope = np.concatenate([np.einsum("rl,rsl->s", excess, sides), excess.sum(axis=0)])
        return missed + pull @ (values - first) ** 2, slope + 2 * pull * (values - first)

    bounds = [(0, None)] * 2 + [(None, None)] * len(labels)
    store, model, *offsets = minimize(loss, first, jac=True, bounds=bounds).x.round(4).tolist()
    return Weights(store=store, model=model, offsets=dict(zip(labels, offsets, strict=True)))


def cross_validated(rows: Sequence[Opinions], start: Weights) -> list[Shares]:
    """Each row's probabilities, under weights that were fitted without it."""
    folds = [
        fit([row for at, row in enumerate(rows) if at % _FOLDS != fold], start)
        for fold in range(_FOLDS)
    ]
    return [fuse(folds[at % _FOLDS], row.store, row.model) for at, row in enumerate(rows)]


def scores_of(rows: Sequence[Opinions], answers: Sequence[Shares]) -> dict[str, float]:
    """The accuracy and calibration error of these probabilities, as `evaluate` counts them."""
    scored: list[Answer] = []
    for row, shares in zip(rows, answers, strict=True):
        label = max(shares, key=shares.__getitem__)
        result = {"status": "ok", "label": label, "confidence": shares[label]}
        scored.append(Answer(row.item, result))
    return {
        "accuracy": sum(answer.right for answer in scored) / len(scored),
        "calibration_error": (calibration(scored) or {})["error"],
    }
