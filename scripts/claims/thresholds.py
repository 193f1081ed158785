"""Chooses the thresholds of `verify` on dev rows of four fields, and prints them.

    python -m scripts.claims.thresholds

Each claim's readings are kept, so a second run needs no model. Delete the file that it names after
a change to anything but `decide`. The data sets must be here: `rhetograph data fetch`.
"""

import json
import sys
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from rhetograph.evals import load_dataset
from rhetograph.evals.runs.pools import left_out, pooled_library
from rhetograph.graphs import build
from rhetograph.nodes.claims.deciding import deciding, label_of
from rhetograph.nodes.claims.thresholds import Bar, Thresholds
from rhetograph.schemas.home import data_folder

ROWS = {"fm2": 200, "fm2_unseen": 120, "scifact": 70, "climate_fever": 70, "factcheck_bench": 60}
# A wrong verdict costs this many right ones. Leaving a claim undecided costs nothing.
COST = 2

_BARS = [Bar(*x) for x in product((-2, 0, 1, 2, 3, 4, 5), (0.8, 0.9, 0.95, 0.98))]
# These sets have next to no disputed claims, so they can't choose the margin that keeps one.
_CHOICES = {
    "supports": _BARS,
    "refutes": _BARS,
    "together": (0, 0.2, 0.5, 0.8),
}


class Read(NamedTuple):
    claim: str
    # None where the evidence was taken away, so that any verdict is wrong.
    gold: str | None
    readings: list[Any]


def read(name: str) -> list[Read]:
    """The readings of a set's sampled dev claims."""
    rows, path = load_dataset(name, "dev"), data_folder("runs") / f"verify-readings-{name}.json"
    if not path.exists():
        assert rows.pool
        graph: Any = build("verify", engine="encoder", evidence=[pooled_library(rows.pool)])
        found = [
            Read(
                item.text,
                None if left_out(item) else item.labels[0],
                graph.invoke(item.inputs, context=left_out(item), output_keys="readings"),
            )
            for item in rows.sample(ROWS[name])
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found), encoding="utf-8")
    print(path, file=sys.stderr)
    return [Read(*each) for each in json.loads(path.read_bytes())]


def counts(rows: Sequence[Read], thresholds: Thresholds) -> tuple[int, int]:
    """How many verdicts are right, and how many are wrong."""
    labels = ((label_of(deciding(row.readings, thresholds)), row.gold) for row in rows)
    right = [label == gold for label, gold in labels if label != "unverified"]
    return sum(right), len(right) - sum(right)


def choose(sets: Sequence[Sequence[Read]]) -> Thresholds:
    """One value at a time, until none gains. Every claim counts the same."""
    rows = [row for each in sets for row in each]

    def gain(thresholds: Thresholds) -> int:
        right, wrong = counts(rows, thresholds)
        return right - COST * wrong

    best, before = Thresholds(Bar(0, 0.9), Bar(0, 0.9), 2, 0.5), None
    while best != before:
        before = best
        for field, values in _CHOICES.items():
            best = max([best, *(best._replace(**{field: value}) for value in values)], key=gain)
    return best


def main() -> None:
    sets = {name: read(name) for name in ROWS}
    print(best := choose(list(sets.values())))
    for name, rows in sets.items():
        right, wrong = counts(rows, best)
        print(f"{name}: {right + wrong} of {len(rows)} decided, and {right} of those right")


if __name__ == "__main__":
    main()
