"""95% intervals, from resampling rows. The repeats of a row are drawn together.

scikit-learn takes milliseconds for one score, so the thousands of resampled scores are worked out
here from each row's hits and misses. A test holds the two ways equal.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .answers import Answer
from .metrics import POSITIVE, grouped, item_count, strategy_marks

RESAMPLES = 2000

Array = NDArray[np.float64]
Statistic = Callable[[Array], Array]
"""From weights (resamples by rows, in the order of their ids) to one score a resample."""


def interval(answers: Sequence[Answer], name: str) -> list[float] | None:
    """The percentile interval of a score. None for a single row."""
    return _percentiles(weighted_score(answers, name), item_count(answers))


def difference_interval(
    first: Sequence[Answer], second: Sequence[Answer], name: str
) -> list[float] | None:
    """The interval of the first score less the second, both over the same rows."""
    one, other = weighted_score(first, name), weighted_score(second, name)
    return _percentiles(lambda weights: one(weights) - other(weights), item_count(first))


def weighted_score(answers: Sequence[Answer], name: str) -> Statistic:
    """The score, averaged over repeats, as a function of how often each row is drawn."""
    ordered = sorted(answers, key=lambda answer: answer.item.id)
    repeats = [_one_repeat(rows, name) for rows in grouped(ordered, lambda a: a.repeat).values()]
    return lambda weights: np.mean([score(weights) for score in repeats], axis=0)


def _one_repeat(answers: Sequence[Answer], name: str) -> Statistic:
    if name == "micro_f1":
        gold, given = (np.array(marks, dtype=float) for marks in strategy_marks(answers))
    else:
        classes = [POSITIVE] if name == "positive_f1" else sorted({a.gold for a in answers})
        gold = np.array([[a.gold == c for c in classes] for a in answers], dtype=float)
        given = np.array([[a.predicted == c for c in classes] for a in answers], dtype=float)

    def score(weights: Array) -> Array:
        hits, support, claims = weights @ (gold * given), weights @ gold, weights @ given
        if name == "accuracy":
            return _ratio(hits.sum(-1), support.sum(-1))
        if name in ("micro_f1", "positive_f1"):
            return _ratio(2 * hits.sum(-1), (support + claims).sum(-1))
        shares = support if name == "weighted_f1" else np.sign(support)
        return _ratio((_ratio(2 * hits, support + claims) * shares).sum(-1), shares.sum(-1))

    return score


def _ratio(top: Array, bottom: Array) -> Array:
    return top / np.maximum(bottom, 1)  # Counts: where the bottom is 0, so is the top.


def _percentiles(statistic: Statistic, rows: int) -> list[float] | None:
    if rows < 2:
        return None
    from scipy.stats import bootstrap

    def on_draws(draws: NDArray[np.int64], axis: int) -> Array:
        weights = [np.bincount(draw, minlength=rows) for draw in draws.reshape(-1, rows)]
        return statistic(np.array(weights, dtype=float)).reshape(draws.shape[:axis])

    found = bootstrap(
        (np.arange(rows),),
        on_draws,
        n_resamples=RESAMPLES,
        batch=100,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return [float(end) for end in found.confidence_interval]
