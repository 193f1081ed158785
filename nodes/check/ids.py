"""Ids for findings and claims, which stay the same when other parts of the text change."""

from collections import Counter
from collections.abc import Iterable

from ...retrieval.store.records import digest, wording
from ...schemas.state.base import Json


def identified(marks: Iterable[Json]) -> list[Json]:
    """Each with an `id` from its label or its claim, and its quote. Repeats are numbered."""
    seen = Counter[str]()
    named: list[Json] = []
    for each in marks:
        what = (
            ["claim", wording(each["claim"])] if "claim" in each else [each["kind"], each["label"]]
        )
        seen[key := digest(*what, wording(each["quote"]))[:12]] += 1
        named.append(each | {"id": key if seen[key] == 1 else f"{key}-{seen[key]}"})
    return named
