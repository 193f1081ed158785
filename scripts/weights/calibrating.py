"""The scanner's thresholds, from the false alarms that each sensitivity may raise on dev rows."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rhetograph.classifiers.scanning import Scan
from rhetograph.classifiers.scanning.hits import TECHNIQUES
from rhetograph.classifiers.scanning.thresholds import Level, Thresholds, logit
from rhetograph.classifiers.scanning.windows import suspicion
from rhetograph.schemas.persuasion import STRATEGIES
from rhetograph.schemas.taxonomy import NO_FALLACY

from .examples import singles
from .kept_back import KeptBack
from .remembering import Remembering


class Allowed(NamedTuple):
    """The shares of sound texts that may be flagged."""

    comments: float
    """For a fallacy."""
    sentences: float
    """Of prose: for a fallacy, and again for a technique."""
    passages: float
    """As disinformation."""
    strategy_shift: float


ALLOWED = {
    "low": Allowed(0.02, 0.003, 0.01, 0.7),
    "medium": Allowed(0.043, 0.008, 0.03, 0.0),
    "high": Allowed(0.10, 0.025, 0.10, -0.7),
}
START = Thresholds(
    format=1,
    levels={
        name: Level(
            fallacy=0,
            technique=0,
            strategy_shift=a.strategy_shift,
            disinformation=0,
            false_alarms={},
        )
        for name, a in ALLOWED.items()
    },
    strategies={strategy.id: 0 for strategy in STRATEGIES},
    pair_gate=-2.0,
    pair_cost=0.3,
    free_sentences=15,
    fallacy_slope=0,
    technique_slope=0,
    persuasion_share=0.5,
    disinformation_spread=1.5,
    # The least that keeps flagged dev sentences under 2%.
    short_text_cost=1.0,
)
# What is read again or in pairs depends on the threshold, so the threshold is found in rounds.
_ROUNDS = 3


def calibrate(encoder: Remembering, dev: KeptBack, start: Thresholds = START) -> Thresholds:
    """`start`, with every threshold and slope measured."""
    read = encoder.read([x for s in dev.sentences for x in singles(s)])
    techniques = [
        max(logit(p) for x, p in r.probabilities["persuasion"].items() if x in TECHNIQUES)
        for r in read
    ]
    found = start.model_copy(
        update={
            "fallacy_slope": _slope([suspicion(r) for r in read]),
            "technique_slope": _slope(techniques),
        }
    )
    for name, allowed in ALLOWED.items():
        found = _with(found, name, technique=_passed_by(allowed.sentences, techniques))
        for _ in range(_ROUNDS):
            found = _moved(encoder, dev, found, name)
    found = found.model_copy(update={"strategies": _strategies(encoder, dev, found)})
    for name in ALLOWED:
        found = _with(found, name, false_alarms=_false_alarms(encoder, dev, found, name))
    return found


def fallacy_margin(scan: Scan) -> float:
    """By how much a text passes the threshold for a fallacy."""
    return -logit(scan.fallacy_probabilities[NO_FALLACY])


def _moved(encoder: Remembering, dev: KeptBack, now: Thresholds, name: str) -> Thresholds:
    def excess(texts: list[str], share: float, margin: Callable[[Scan], float]) -> float:
        return _passed_by(share, [margin(scan) for scan in encoder.scans(texts, now, name)])

    level, allowed = now.levels[name], ALLOWED[name]
    fallacy = max(
        excess(dev.comments, allowed.comments, fallacy_margin),
        excess(dev.sentences, allowed.sentences, fallacy_margin),
    )
    verdict = excess(dev.passages, allowed.passages, lambda s: logit(s.disinformation_probability))
    return _with(
        now, name, fallacy=level.fallacy + fallacy, disinformation=level.disinformation + verdict
    )


def _strategies(encoder: Remembering, dev: KeptBack, now: Thresholds) -> dict[str, float]:
    """The threshold with the best micro-F1. Too few rows have the rare strategies for one each."""
    items = [item for item in dev.marked if singles(item.text)]
    scans = encoder.scans([item.text for item in items], now, "medium")
    scores = np.array([[logit(s.strategy_probabilities[x.id]) for x in STRATEGIES] for s in scans])
    gold = np.array([[x.id in (item.strategies or ()) for x in STRATEGIES] for item in items])

    def f1(threshold: float) -> float:
        said = scores >= threshold
        return 2 * (said & gold).sum() / (said.sum() + gold.sum())

    best = max((step / 10 for step in range(-25, 10)), key=f1)
    return {strategy.id: best for strategy in STRATEGIES}


def _false_alarms(
    encoder: Remembering, dev: KeptBack, now: Thresholds, name: str
) -> dict[str, float]:
    shares: dict[str, float] = {}
    for texts in ("comments", "sentences", "passages"):
        scans = encoder.scans(getattr(dev, texts), now, name)
        for kind in ("fallacy", "persuasion"):
            shares[f"{texts}.{kind}"] = fmean(any(h.kind == kind for h in s.hits) for s in scans)
        shares[f"{texts}.disinformation"] = fmean(scan.disinformation for scan in scans)
    return {key: round(share, 4) for key, share in shares.items()}


def _with(thresholds: Thresholds, name: str, **changes: object) -> Thresholds:
    level = thresholds.levels[name].model_copy(update=changes)
    return thresholds.model_copy(update={"levels": thresholds.levels | {name: level}})


def _passed_by(share: float, scores: Sequence[float]) -> float:
    return float(np.quantile(scores, 1 - share))


def _slope(scores: Sequence[float]) -> float:
    """The scale of the scores' upper tail, taken as exponential."""
    edge = _passed_by(0.03, scores)
    return fmean(score - edge for score in scores if score > edge)
