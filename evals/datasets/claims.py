"""Loaders of the sets of claims, and of the evidence that each of them pools."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .files import read_csv, read_json, read_text
from .items import Item, digest, in_half

# A piece of evidence: its page's source, that page's title, and its text.
Evidence = tuple[str, str | None, str]

# The column that names the source which a row must do without.
LEFT_OUT = "left_out"

_LABELS = {
    **dict.fromkeys(("SUPPORTS", "entailment", "true"), "supported"),
    **dict.fromkeys(("REFUTES", "not_entailment", "false"), "refuted"),
    "NOT_ENOUGH_INFO": "unverified",
    "DISPUTED": "disputed",
}


def claimbuster(folder: Path, split: str) -> Iterator[Item]:
    for row in read_json(folder / f"{split}.json"):
        yield Item({"text": row["text"]}, ("claim" if row["label"] else "no_claim",))


def fm2(folder: Path, split: str) -> Iterator[Item]:
    for row in _lines(folder / f"{split}.jsonl"):
        columns = {"page": row["wikipedia_page"], "category": row["category"]}
        yield Item({"text": row["text"]}, (_LABELS[row["label"]],), columns)


def fm2_unseen(folder: Path, split: str) -> Iterator[Item]:
    for item in fm2(folder, split):
        yield replace(item, columns=item.columns | {LEFT_OUT: item.columns["page"]})


def scifact(folder: Path, split: str) -> Iterator[Item]:
    labels: dict[str, set[str]] = defaultdict(set)
    for row in _scifact(folder, split):
        labels[row["sentence2"]].add(_LABELS[row["entailment"]])
    for claim, found in labels.items():
        yield Item({"text": claim}, (min(found) if len(found) == 1 else "disputed",))


def climate_fever(folder: Path, split: str) -> Iterator[Item]:
    for row in _climate_fever(folder, split):
        yield Item({"text": row["claim"]}, (_LABELS[row["claim_label"]],))


def factcheck_bench(folder: Path, split: str) -> Iterator[Item]:
    for claim, label, _ in _factcheck_bench(folder, split):
        yield Item({"text": claim}, (label,))


def _fm2_pool(folder: Path, split: str) -> Iterator[Evidence]:
    for row in _lines(folder / f"{split}.jsonl"):
        for each in (*row["retrieved_evidence"], *row["gold_evidence"]):
            yield row["wikipedia_page"], row["wikipedia_page"], each["text"]


def _scifact_pool(folder: Path, split: str) -> Iterator[Evidence]:
    for row in _scifact(folder, split):
        yield f"abstract {digest(row['sentence1'])[:12]}", None, row["sentence1"]


def _climate_fever_pool(folder: Path, split: str) -> Iterator[Evidence]:
    for row in _climate_fever(folder, split):
        yield from ((e["article"], e["article"], e["evidence"]) for e in row["evidences"])


def _factcheck_bench_pool(folder: Path, split: str) -> Iterator[Evidence]:
    for _, _, evidence in _factcheck_bench(folder, split):
        yield from ((url, None, text) for url, text in evidence)


POOLS: dict[str, Callable[[Path, str], Iterable[Evidence]]] = {
    "fm2": _fm2_pool,
    "scifact": _scifact_pool,
    "climate_fever": _climate_fever_pool,
    "factcheck_bench": _factcheck_bench_pool,
}


def _scifact(folder: Path, split: str) -> list[dict[str, str]]:
    # The labels of its test rows were never published, so its dev rows stand in for them.
    file = {"dev": "rte_train.tsv", "test": "rte_dev.tsv"}[split]
    return read_csv(folder / file, delimiter="\t")


def _climate_fever(folder: Path, split: str) -> list[Any]:
    return [row for row in _lines(folder / "climate-fever.jsonl") if in_half(row["claim"], split)]


def _factcheck_bench(folder: Path, split: str) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    for answer in _lines(folder / "factcheck-GPT-benchmark.jsonl"):
        for row in answer["sentences"].values() if in_half(answer["prompt"], split) else ():
            for at, claim in enumerate(row["claims"]):
                if label := _LABELS.get(str(row["claims_factuality_label"][at]).lower()):
                    pairs = zip(row["auto_evidence_url"][at], row["auto_evidence"][at], strict=True)
                    yield claim, label, list(pairs)


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]
