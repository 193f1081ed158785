"""Scores on the held-out rows, beside those of a constant answer."""

from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support

from ...classifiers.encoder import Head
from .rows import Row

_FEWEST_FOR_THRESHOLD = 10
_DISPUTED = 10
_BINS = 10

Scores = dict[str, Any]


def with_thresholds(head: Head, probabilities: np.ndarray, rows: list[Row]) -> Head:
    """For each label the threshold with the best F1. A rare label takes that of all together."""
    if not head.multi_label:
        return head
    gold, known = _gold(head, rows)
    shared = _threshold(gold[known], probabilities[known], 0.5)
    thresholds = {
        label: _threshold(gold[known[:, at], at], probabilities[known[:, at], at], shared)
        for at, label in enumerate(head.labels)
    }
    return head.model_copy(update={"thresholds": thresholds})


def score(head: Head, probabilities: np.ndarray, rows: list[Row], trained: list[Row]) -> Scores:
    """`probabilities` has a line for each held-out row. A line of zeros is no answer."""
    gold, known = _gold(head, rows)
    said = _said(head, probabilities)
    trained_gold, trained_known = _gold(head, trained)
    shares = trained_gold.sum(0) / np.maximum(trained_known.sum(0), 1)
    constant = _constant(head, shares)
    always = np.tile(constant, (len(rows), 1))
    model, baseline = (_scores(head, answers, gold, known) for answers in (said, always))
    for at, label in enumerate(head.labels):
        model["labels"][label] |= {
            "trained": int(trained_gold[:, at].sum()),
            "constant_f1": baseline["labels"][label]["f1"],
        }
    del baseline["labels"]
    sources = np.array([row.source for row in rows])
    by_source = {
        name: _scores(head, *(each[sources == name] for each in (said, gold, known)))
        for name in dict.fromkeys(sources.tolist())
    }
    measure = "micro_f1" if head.multi_label else "accuracy"
    confidence = probabilities[known] if head.multi_label else probabilities[said]
    return model | {
        "calibration_error": _calibration_error(
            confidence, gold[known if head.multi_label else said]
        ),
        "constant": baseline | {"answer": np.array(head.labels)[constant].tolist()},
        "beats_constant": all(model[key] > baseline[key] for key in (measure, "macro_f1")),
        "sources": {n: {k: v for k, v in s.items() if k != "labels"} for n, s in by_source.items()},
    }


def macro_f1(head: Head, probabilities: np.ndarray, rows: list[Row]) -> float:
    return _scores(head, _said(head, probabilities), *_gold(head, rows))["macro_f1"]


def disputed(head: Head, probabilities: np.ndarray, rows: list[Row]) -> list[dict[str, Any]]:
    """The held-out rows where the model is surest of another answer than the one given."""
    gold, known = _gold(head, rows)
    said = _said(head, probabilities)
    wrong = (said != gold) & known if head.multi_label else said & ~gold
    sureness = (np.where(said, probabilities, 1 - probabilities) * wrong).max(1)
    return [
        {
            "head": head.name,
            "source": rows[at].source,
            "row": rows[at].number,
            "text": " … ".join(rows[at].text[a:b] for a, b in rows[at].query.spans())
            or rows[at].text,
            "labels": list(rows[at].labels),
            "predicted": np.array(head.labels)[said[at]].tolist(),
            "confidence": round(float(sureness[at]), 4),
        }
        for at in np.argsort(-sureness, kind="stable")[:_DISPUTED]
        if sureness[at] > 0.5
    ]


def _gold(head: Head, rows: list[Row]) -> tuple[np.ndarray, np.ndarray]:
    gold = np.array([[label in row.labels for label in head.labels] for row in rows])
    return gold, gold | np.array([[x not in row.unknown for x in head.labels] for row in rows])


def _said(head: Head, probabilities: np.ndarray) -> np.ndarray:
    if head.multi_label:
        return probabilities >= np.array([head.thresholds[label] for label in head.labels])
    return np.eye(len(head.labels), dtype=bool)[probabilities.argmax(1)] & (probabilities > 0)


def _constant(head: Head, shares: np.ndarray) -> np.ndarray:
    """The commonest label, or as many of the commonest as give the best micro-F1 in training."""
    order = np.argsort(-shares, kind="stable")
    f1 = 2 * shares[order].cumsum() / (np.arange(1, len(order) + 1) + shares.sum())
    return np.isin(np.arange(len(order)), order[: f1.argmax() + 1 if head.multi_label else 1])


def _scores(head: Head, said: np.ndarray, gold: np.ndarray, known: np.ndarray) -> Scores:
    right = (said & gold).sum(1) > 0
    if not head.multi_label:  # Of several right labels, the one that was answered counts.
        gold = np.where(right[:, None], said, gold & (gold.cumsum(1) == 1))
    said = said & known
    # scikit-learn takes a single column for one of classes, so an empty one is added.
    padded = (np.pad(each, ((0, 0), (0, 1))) for each in (gold, said))
    found: Any = precision_recall_fscore_support(*padded, zero_division=0.0)  # pyright: ignore[reportArgumentType]
    precision, recall, f1, support = (each[:-1] for each in found)
    present = support > 0
    micro = 2 * (said & gold).sum() / max(said.sum() + gold.sum(), 1)
    return {
        "rows": len(gold),
        **({"micro_f1": _round(micro)} if head.multi_label else {"accuracy": _round(right.mean())}),
        "macro_f1": _round(f1[present].mean() if present.any() else 0),
        "labels": {
            label: {
                "rows": int(support[at]),
                "precision": _round(precision[at]),
                "recall": _round(recall[at]),
                "f1": _round(f1[at]),
            }
            for at, label in enumerate(head.labels)
        },
    }


def _threshold(gold: np.ndarray, probabilities: np.ndarray, otherwise: float) -> float:
    if min(gold.sum(), (~gold).sum()) < _FEWEST_FOR_THRESHOLD:
        return otherwise
    precision, recall, cuts = precision_recall_curve(gold, probabilities)
    at = int(np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1]))
    # Halfway to the next lower score, so that no held-out row sits on the edge.
    return float(f"{(cuts[at] + (cuts[at - 1] if at else 0)) / 2:.4g}")


def _calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return _round(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(right), 1))


def _round(value: Any) -> float:
    return round(float(value), 4)
