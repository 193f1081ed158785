"""How long a look-up takes, and how much of what exact search finds it finds too.

    python -m rhetograph.evals.benchmarks.retrieval [--sizes 2000 100000] [--calls 3]

A store's first `--real` examples are logic train, filled up with arguments from argkp and
perspectrum under labels drawn at random in logic's proportions. The rest are not embedded: each
is a real example's vector plus noise. The queries are logic dev. It prints JSON.
"""

import argparse
import json
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean, median, quantiles
from typing import Any

import numpy as np

from ...classifiers.ridge import classifier_of
from ...retrieval import Example, ExampleStore
from ...retrieval.index.collections import open_index
from ...retrieval.index.embedders import Vectors, identity
from ...retrieval.index.vectors import embed_query
from ...retrieval.store import files
from ...retrieval.store.views import searched
from ...schemas.home import cache_folder
from ...schemas.taxonomy import load_taxonomy
from ..datasets import load_dataset

_SYNTHETIC = "synthetic"


def real_examples(count: int) -> list[Example]:
    examples = [Example(text=i.text, label=i.labels[0]) for i in load_dataset("logic", "train")]
    labels, draw = [example.label for example in examples], random.Random(0)
    for name in ("argkp", "perspectrum"):
        for split in ("train", "dev", "test"):
            for item in load_dataset(name, split):
                topic = item.inputs.get("topic") or item.inputs["thesis"]
                examples.append(Example(text=item.text, topic=topic, label=draw.choice(labels)))
    distinct = list({example.id: example for example in examples}.values())
    if count > len(distinct):
        raise SystemExit(f"The data sets give at most {len(distinct)} real examples.")
    return distinct[:count]


def store_of(size: int, real: int) -> ExampleStore:
    """The store of this size, which is kept in the cache folder."""
    real = min(real, size)
    store = ExampleStore(cache_folder("benchmarks") / f"retrieval-{size}-{real}")
    if not store.exists:
        examples = real_examples(real)
        examples += [
            Example(text=f"{at} {origin.text}", label=origin.label, source=_SYNTHETIC)
            for at in range(real, size)
            for origin in [examples[at % real]]
        ]
        store.add(examples, taxonomy="logic")
    return store


def vectors_of(store: ExampleStore) -> Vectors:
    """A row for each example. The noise has the covariance of the real rows, and so their shape."""
    examples = store.records(Example)
    real = store.embed([example.passage for example in examples if example.source != _SYNTHETIC])
    variances, axes = np.linalg.eigh(np.cov(real, rowvar=False))
    noise = np.random.default_rng(0).standard_normal((len(examples) - len(real), real.shape[1]))
    made = real[np.arange(len(real), len(examples)) % len(real)]
    made += noise @ (axes * np.sqrt(variances.clip(0))).T
    return np.vstack([real, made / np.linalg.norm(made, axis=1, keepdims=True)])


def open_with(store: ExampleStore, matrix: Vectors) -> None:
    """Open the index, built from `matrix` if need be, so that the store is never embedded."""
    contents = files.read(store.folder / files.STORE_FILE)
    rows = {key: row for row, key in enumerate(contents.examples)}

    def vectors(ids: Sequence[str]) -> Vectors:
        return matrix[[rows[key] for key in ids]]

    corpus = replace(searched(contents, "examples", store.embedder), vectors=vectors)
    index = open_index(store.folder, f"examples-{identity(store.embedder)}")
    index.nearest(corpus, matrix[0], corpus.groups, 1)


def measure(store: ExampleStore, queries: Sequence[str]) -> dict[str, Any]:
    """Milliseconds from a new text to an example of each label, and recall at one and at five."""
    matrix, examples = vectors_of(store), store.records(Example)
    started = time.perf_counter()
    open_with(store, matrix)
    opening = time.perf_counter() - started
    store.nearest("This one loads the embedder.")
    rows = {example.id: row for row, example in enumerate(examples)}
    labels = np.array([example.label for example in examples])
    members = {label: np.flatnonzero(labels == label) for label in set(labels.tolist())}
    times: list[float] = []
    for query in queries:
        started = time.perf_counter()
        store.nearest(query, taxonomy="logic")
        times.append(1000 * (time.perf_counter() - started))

    def recall(count: int) -> float:
        found = wanted = 0
        for query in queries:
            cosines = matrix @ embed_query(query, store.embedder)
            best = {label: np.sort(cosines[at])[-count:] for label, at in members.items()}
            wanted += sum(map(len, best.values()))
            for match in store.nearest(query, per_label=count):
                found += bool(cosines[rows[match.record.id]] >= best[match.label][0] - 1e-6)
        return round(found / wanted, 4)

    return {
        "examples": len(examples),
        "queries": len(queries),
        "opening_seconds": round(opening, 2),
        "median_ms": round(median(times), 1),
        "p95_ms": round(quantiles(times, n=20)[-1], 1),
        "recall_at_1": recall(1),
        "recall_at_5": recall(5),
    }


def classifier_recall(store: ExampleStore, queries: Sequence[str]) -> float:
    """How often `Prediction.nearest` is the example that scoring all of its label would give."""
    taxonomy = store.taxonomy or load_taxonomy("general")
    classifier = classifier_of(store, taxonomy)
    labels = np.array([taxonomy.covering(example.label) for example in classifier.examples])
    agreed: list[bool] = []
    for query in queries:
        closeness, nearest = classifier.closeness(query), classifier.predict(query).nearest
        agreed += [bool(nearest[x].score >= closeness[labels == x].max() - 1e-6) for x in nearest]
    return round(mean(agreed), 4)


def call_seconds(store: ExampleStore, model: str | None, texts: Sequence[str]) -> list[float]:
    """The seconds of `fallacy_dynamic`'s model call on each text but the first, which warms up."""
    from ...graphs import build

    graph = build("fallacy_dynamic", model=model, example_store=store, taxonomy="logic")
    return [graph.invoke({"text": text})["usage"]["seconds"] for text in texts][1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2000, 100_000])
    parser.add_argument("--real", type=int, default=2000, help="how many examples are embedded")
    parser.add_argument("--queries", type=int, default=100, help="for each size")
    parser.add_argument("--calls", type=int, default=3, help="0 leaves the model out")
    parser.add_argument("--model")
    parser.add_argument("--classifier", metavar="STORE", help="also the recall of its classifier")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(item.text for item in load_dataset("logic", "dev")))
    random.Random(0).shuffle(texts)
    stores = [store_of(size, arguments.real) for size in arguments.sizes]
    # A query's vector is remembered, so each size gets queries of its own.
    shares = [texts[at :: len(stores)][: arguments.queries] for at in range(len(stores))]
    rows = [measure(store, queries) for store, queries in zip(stores, shares, strict=True)]
    calls: list[float] = []
    if arguments.calls and stores:
        calls = call_seconds(stores[0], arguments.model, texts[: arguments.calls + 1])
        for row in rows:
            row["share_of_call"] = round(row["median_ms"] / 1000 / median(calls), 4)
    report: dict[str, Any] = {"retrieval": rows, "call_seconds": calls}
    if arguments.classifier:
        store = ExampleStore(arguments.classifier)
        report["classifier_recall"] = classifier_recall(store, texts[: arguments.queries])
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
