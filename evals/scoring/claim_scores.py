"""Scoring `claims`, which gives a list, and `verify`, which may leave a claim undecided."""

from collections.abc import Sequence
from typing import Any

from ..datasets import Task
from .answers import Adapter, Answer, Table


def _has_a_claim(answer: Answer, _: Task) -> dict[str, Any]:
    return {"label": "claim" if answer.result["claims"] else "no_claim"}


def _decided(answers: Sequence[Answer], _: Task) -> dict[str, Table]:
    """How many claims got a verdict, and how many of those are right, with Wilson intervals."""
    decided = [a for a in answers if a.predicted in ("supported", "refuted", "disputed")]
    table = [_share("claims that are decided", len(decided), len(answers))]
    for label in (None, "supported", "refuted"):
        if some := [a for a in decided if label in (None, a.predicted)]:
            name = f"{label or 'decided'} ones that are right"
            table.append(_share(name, sum(a.right for a in some), len(some)))
    return {"decided": table}


def _share(name: str, count: int, total: int) -> dict[str, Any]:
    from scipy.stats import binomtest

    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return {"of": name, "n": total, "share": count / total, "low": float(low), "high": float(high)}


CLAIMS = Adapter(("claims",), lambda rows: rows, _has_a_claim, lambda _answers, _task: {})
VERIFY = Adapter(("verify",), lambda rows: rows, lambda _answer, _task: {}, _decided)
