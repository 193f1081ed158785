"""How far a run's answers can be relied on: calibration, coverage and false alarms."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ...schemas.taxonomy import NO_FALLACY
from .answers import Answer, Table
from .metrics import grouped

_BINS = 10
_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_SOUND = {NO_FALLACY, "no_argument", "no_persuasion", "not_flagged"}


def calibration(answers: Sequence[Answer]) -> dict[str, Any] | None:
    """Expected calibration error over ten equal bins. None if no answer has a confidence."""
    if not (rated := _rated(answers)):
        return None
    bins = grouped(rated, lambda a: min(int(a.result["confidence"] * _BINS), _BINS - 1))
    table = [
        {
            "n": len(members),
            "confidence": fmean(a.result["confidence"] for a in members),
            "accuracy": fmean(a.right for a in members),
        }
        for _, members in sorted(bins.items())
    ]
    error = sum(row["n"] * abs(row["accuracy"] - row["confidence"]) for row in table) / len(rated)
    sources = sorted({a.result.get("confidence_source") or "unknown" for a in rated})
    return {"n": len(rated), "error": error, "sources": sources, "bins": table}


def coverage(answers: Sequence[Answer]) -> Table:
    """For each least confidence, the share of all rows that reach it, and their accuracy."""
    rated = _rated(answers)
    return [
        {
            "min_confidence": threshold,
            "coverage": len(kept) / len(answers),
            "accuracy": fmean(a.right for a in kept),
        }
        for threshold in _THRESHOLDS
        if (kept := [a for a in rated if a.result["confidence"] >= threshold])
    ]


def false_alarms(answers: Sequence[Answer]) -> dict[str, Any] | None:
    """The share of sound rows that were flagged, and how many got no answer. None without any."""
    if not (sound := [a for a in answers if _SOUND.issuperset(a.item.labels)]):
        return None
    return {
        "n": len(sound),
        "rate": fmean(a.predicted is not None and not a.right for a in sound),
        "unanswered": sum(a.predicted is None for a in sound),
    }


def _rated(answers: Sequence[Answer]) -> list[Answer]:
    return [a for a in answers if a.predicted and a.result.get("confidence") is not None]
