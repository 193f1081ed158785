"""How long retrieval takes beside the model call that follows it, and how exact it is.

    python -m rhetograph.evals.benchmarks.retrieval [--sizes 2000 20000] [--calls 3]

The stores hold logic train, filled up with arguments from argkp and perspectrum under labels
drawn at random in logic's proportions. The queries are logic dev. It prints JSON.
"""

import argparse
import json
import random
import time
from collections.abc import Sequence
from statistics import median, quantiles
from typing import Any

import numpy as np

from ...retrieval import Example, ExampleStore
from ...retrieval.index.vectors import embed_query
from ...schemas.home import cache_folder
from ..datasets import load_dataset


def store_of(size: int) -> ExampleStore:
    examples = [Example(text=i.text, label=i.labels[0]) for i in load_dataset("logic", "train")]
    labels, draw = [example.label for example in examples], random.Random(0)
    for name in ("argkp", "perspectrum"):
        for split in ("train", "dev", "test"):
            for item in load_dataset(name, split):
                topic = item.inputs.get("topic") or item.inputs["thesis"]
                examples.append(Example(text=item.text, topic=topic, label=draw.choice(labels)))
    distinct = list({example.id: example for example in examples}.values())
    if size > len(distinct):
        raise SystemExit(f"The data sets give at most {len(distinct)} examples.")
    store = ExampleStore(cache_folder("benchmarks") / f"retrieval-{size}")
    store.add(distinct[:size], taxonomy="logic")
    return store


def measure(store: ExampleStore, queries: Sequence[str]) -> dict[str, Any]:
    """Milliseconds from a new text to its 13 examples, and how many exact search agrees on."""
    started = time.perf_counter()
    store.nearest("The first search opens the index.")
    opening = time.perf_counter() - started
    examples = store.records(Example)
    matrix = store.embed([example.passage for example in examples])
    labels = np.array([example.label for example in examples])
    times: list[float] = []
    agreed: list[bool] = []
    for query in queries:
        started = time.perf_counter()
        matches = store.nearest(query, taxonomy="logic")
        times.append(1000 * (time.perf_counter() - started))
        cosines = matrix @ embed_query(query, store.embedder)
        agreed += [bool(m.score >= cosines[labels == m.label].max() - 1e-5) for m in matches]
    return {
        "examples": len(examples),
        "queries": len(queries),
        "first_search_seconds": round(opening, 2),
        "median_ms": round(median(times), 1),
        "p95_ms": round(quantiles(times, n=20)[-1], 1),
        "agreement_with_exact": round(sum(agreed) / len(agreed), 4),
    }


def call_seconds(store: ExampleStore, model: str | None, texts: Sequence[str]) -> list[float]:
    """The seconds of `fallacy_dynamic`'s model call on each text but the first, which warms up."""
    from ...graphs import build

    graph = build("fallacy_dynamic", model=model, example_store=store, taxonomy="logic")
    return [graph.invoke({"text": text})["usage"]["seconds"] for text in texts][1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20000])
    parser.add_argument("--queries", type=int, default=100, help="for each size")
    parser.add_argument("--calls", type=int, default=3, help="0 leaves the model out")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(item.text for item in load_dataset("logic", "dev")))
    random.Random(0).shuffle(texts)
    stores = [store_of(size) for size in arguments.sizes]
    # A query's vector is remembered, so each size gets queries of its own.
    shares = [texts[at :: len(stores)][: arguments.queries] for at in range(len(stores))]
    rows = [measure(store, queries) for store, queries in zip(stores, shares, strict=True)]
    calls: list[float] = []
    if arguments.calls:
        calls = call_seconds(stores[0], arguments.model, texts[: arguments.calls + 1])
        for row in rows:
            row["share_of_call"] = round(row["median_ms"] / 1000 / median(calls), 4)
    print(json.dumps({"retrieval": rows, "call_seconds": calls}, indent=2))


if __name__ == "__main__":
    main()
