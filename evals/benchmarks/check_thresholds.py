"""False alarms against catches, for each pair of thresholds that `check` could use.

    python -m rhetograph.evals.benchmarks.check_thresholds [--sampled 400] [--fallacious 0]

It checks dev comments of reddit_sahai once, at the highest sensitivity, and works out from the raw
scores what every stricter setting would have given. Replies are cached. It prints JSON lines.
"""

import argparse
import json
from itertools import product
from statistics import fmean
from typing import Any

from ...graphs import build
from ...models.reply_cache import ReplyCache
from ...models.scope import call_scope
from ..datasets import load_dataset

_JUDGE = (0.85, 0.9, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.98)
_SECOND_LOOK = (0.0, 0.2, 0.3, 0.4, 0.5)


def raw_scores(kind: str, limit: int) -> list[list[dict[str, Any]]]:
    """For each comment, the scores of its passages that got a second look."""
    graph: Any = build("check", engine="model", checks="fallacy", sensitivity="high", explain=False)
    rows = load_dataset("reddit_sahai", "dev", where={"kind": kind}, limit=limit)
    with call_scope(cache=ReplyCache.default()):
        states = graph.batch([row.inputs for row in rows], output_keys=["reports"])
    return [[part for part in state["reports"] if "stands" in part] for state in states]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sampled", type=int, default=400)
    parser.add_argument("--fallacious", type=int, default=0)
    limits = vars(parser.parse_args())
    scores = {kind: raw_scores(kind, limit) for kind, limit in limits.items() if limit}
    for judge, second_look in product(_JUDGE, _SECOND_LOOK):
        flagged = {
            kind: fmean(
                any(part["suspicion"] >= judge and part["stands"] >= second_look for part in parts)
                for parts in comments
            )
            for kind, comments in scores.items()
        }
        print(json.dumps({"judge": judge, "second_look": second_look} | flagged))


if __name__ == "__main__":
    main()
