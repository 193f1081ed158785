"""How fast the shipped encoder reads in each precision, and how often it answers as float32 does.

    python -m rhetograph.evals.benchmarks.encoder_precision

Run it on an idle machine. It prints JSON lines. The texts are dev rows of `logic`.
"""

import json
import os
import time

from ...classifiers.encoder import find_weights
from ...classifiers.encoder.inference import HeadsEncoder
from ..datasets import load_dataset

_ROWS = 200


def main() -> None:
    texts = [item.text for item in load_dataset("logic", "dev", limit=_ROWS)]
    weights, exact = find_weights("rhetoric"), None
    for precision in ("float32", "bfloat16", "int8"):
        os.environ["RHETOGRAPH_PRECISION"] = precision
        encoder = HeadsEncoder(weights)
        started = time.perf_counter()
        readings = encoder.read(texts)
        rate = sum(each.tokens for each in readings) / (time.perf_counter() - started)
        labels = [
            weights.head("fallacy").choose(each.probabilities["fallacy"]) for each in readings
        ]
        exact = exact or labels
        same = sum(a == b for a, b in zip(labels, exact, strict=True))
        figures = {"tokens_a_second": round(rate), "same_label": same, "rows": len(texts)}
        print(json.dumps({"precision": precision} | figures), flush=True)


if __name__ == "__main__":
    main()
