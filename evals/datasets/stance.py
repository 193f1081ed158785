"""Loaders of the stance benchmarks."""

import csv
from collections.abc import Iterator
from pathlib import Path

from .files import read_csv, read_json, read_text
from .items import Item, in_half
from .names import label_ids


def perspectrum(folder: Path, split: str) -> Iterator[Item]:
    splits = read_json(folder / "dataset_split_v1.0.json")
    pool = {row["pId"]: row["text"] for row in read_json(folder / "perspective_pool_v1.0.json")}
    for claim in read_json(folder / "perspectrum_with_answers_v1.0.json"):
        if splits[str(claim["cId"])] != split:
            continue
        for cluster in claim["perspectives"]:
            labels = label_ids([cluster["stance_label_3"]], "stance")
            for id in cluster["pids"]:
                columns = {"portal": claim["source"], "topic": claim["text"]}
                yield Item({"text": pool[id], "thesis": claim["text"]}, labels, columns)


def argkp(folder: Path, split: str) -> Iterator[Item]:
    for row in read_csv(folder / f"arguments_{split}.csv"):
        label = {"1": "for", "-1": "against"}[row["stance"]]
        inputs = {"text": row["argument"], "thesis": row["topic"]}
        yield Item(inputs, (label,), {"topic": row["topic"]})


def iam(folder: Path, split: str) -> Iterator[Item]:
    file = "stance_train.txt" if split == "train" else f"claims_{split}.txt"
    for line in read_text(folder / file).strip().split("\n"):
        _, topic, text, _, stance = line.rstrip("\r").split("\t")
        label = {"1": "for", "-1": "against", "0": "no_argument"}[stance]
        yield Item({"text": text, "thesis": topic}, (label,), {"topic": topic})


def ukp(path: Path, split: str) -> Iterator[Item]:
    for file in _files(path, "*.tsv"):
        # Sentences hold unpaired quotes, which any quoting would let swallow the rows after them.
        for row in read_csv(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if split in ("all", row["set"].replace("val", "dev")):
                inputs = {"text": row["sentence"], "topic": row["topic"]}
                labels = label_ids([row["annotation"]], "stance")
                yield Item(inputs, labels, {"topic": row["topic"]})


def argsme(path: Path, split: str) -> Iterator[Item]:
    for file in _files(path, "*.json"):
        for argument in read_json(file)["arguments"]:
            thesis = argument["conclusion"]
            for premise in argument["premises"]:
                if thesis.strip() and premise["text"].strip() and in_half(thesis, split):
                    labels = label_ids([premise["stance"]], "stance")
                    inputs = {"text": premise["text"], "thesis": thesis}
                    yield Item(inputs, labels, {"portal": file.stem})


def _files(path: Path, pattern: str) -> list[Path]:
    return [path] if path.is_file() else sorted(path.rglob(pattern))
