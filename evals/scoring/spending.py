"""What a row costs. Rows that the reply cache answered are counted apart, so as not to flatter."""

from collections.abc import Sequence
from typing import Any

from ...schemas.results import Usage
from .answers import Answer


def spending(answers: Sequence[Answer]) -> dict[str, Any]:
    """Total usage, and the mean over the rows that were really run (None if none was)."""
    cached = partly_cached = 0
    paid: list[Usage] = []
    for answer in answers:
        if not answer.result.get("usage") or answer.result.get("error"):
            continue
        from_cache = [round["cached"] for round in answer.result.get("transcript") or ()]
        if from_cache and all(from_cache):
            cached += 1
        else:
            partly_cached += any(from_cache)
            paid.append(Usage.model_validate(answer.result["usage"]))
    total = Usage.total(paid).model_dump()
    means = {key: value and value / len(paid) for key, value in total.items()} if paid else None
    return {
        "cached_rows": cached,
        "partly_cached_rows": partly_cached,
        "measured_rows": len(paid),
        "total": total,
        "per_row": means,
    }
