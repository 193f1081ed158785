"""Adding labelled examples to a store."""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..evals.datasets import Dataset, Item, load_dataset
from ..evals.datasets.catalogue import SOURCES
from ..evals.datasets.names import UnknownLabelError
from ..readers.tables.columns import find_column
from ..retrieval import Example, ExampleStore
from ..retrieval.store import files
from ..retrieval.store.example_store import open_store
from ..retrieval.store.records import wording
from ..schemas.errors import InputError, StoreError, invalid
from ..schemas.home import is_name
from ..schemas.inputs import FallacyInput, StanceInput
from ..schemas.taxonomy import Taxonomy, load_taxonomy

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

_OWN_LABELS = """
To classify by labels of your own, with no definitions, run: rhetograph train NAME FILE
To keep them in a store, define two or more in a file such as labels.toml, and add
--taxonomy labels.toml (in Python, taxonomy="labels.toml"). The store keeps a copy.

  [[labels]]
  id = "false_urgency"
  definition = "Presses for a decision with a deadline that has no bearing on it."
"""


def add_examples(
    store: str | Path | ExampleStore,
    source: Source,
    *,
    taxonomy: str | Path | Taxonomy | None = None,
    topic: str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    path: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Add a labelled file, a data set's train split, a store's export, or a list of dicts.

    Labels may go by any alias, in `taxonomy` (by default the store's, else `general`). `topic`
    serves stance rows that have none, and `path` leads to a data set's files. One bad row is an
    `InputError`, and then nothing is added. Returns `store`, `read`, `added` and `warnings`.
    """
    store = open_store(store)
    if not isinstance(source, str | os.PathLike):
        with tempfile.TemporaryDirectory() as folder:
            rows = Path(folder) / "rows.jsonl"
            rows.write_text("".join(json.dumps(dict(row), default=str) + "\n" for row in source))
            columns = {"text_column": text_column, "label_column": label_column}
            return add_examples(store, rows, taxonomy=taxonomy, topic=topic, path=path, **columns)
    if source not in SOURCES and files.is_store(Path(source)):
        return _add_export(store, Path(source))
    try:
        reading = {"text_column": text_column, "label_column": label_column, "encoding": encoding}
        dataset = _train_split(store, source, taxonomy, reading, path)
    except InputError as error:
        if source in SOURCES or not isinstance(error.__cause__, UnknownLabelError):
            raise
        raise InputError(f"{error}{_OWN_LABELS.rstrip()}") from error
    examples = [_example(dataset, row, item, topic) for row, item in enumerate(dataset, 1)]
    added = store.add(examples, taxonomy=dataset.taxonomy)
    warnings = [*_notes(dataset), *_conflicts(store, examples)]
    return {"store": store.name, "read": len(examples), "added": added, "warnings": warnings}


def _add_export(store: ExampleStore, path: Path) -> dict[str, Any]:
    try:
        export = files.read(path)
    except StoreError as error:
        raise InputError(str(error)) from error
    added = store.add(export.records.values(), taxonomy=export.header.load_taxonomy())
    return {"store": store.name, "read": len(export.records), "added": added, "warnings": []}


def _train_split(
    store: ExampleStore,
    source: str | os.PathLike[str],
    taxonomy: str | Path | Taxonomy | None,
    reading: dict[str, Any],
    path: str | os.PathLike[str] | None,
) -> Dataset:
    load = partial(load_dataset, source, **reading)
    if isinstance(source, str) and source in SOURCES:
        _check_benchmark(source, taxonomy)
        return load("train", path=path)
    if isinstance(source, str) and is_name(source) and not Path(source).is_file():
        return load()  # It names the nearest data set.
    try:
        dataset = load("all", path=path, taxonomy=taxonomy or store.taxonomy)
    except InputError as fault:
        # The store's taxonomy is for its fallacies, and this may be a file of stances.
        if taxonomy or not store.taxonomy:
            raise
        try:
            dataset = load("all", path=path)
        except InputError as other:
            chosen = other if "stance label" in str(other) else fault
            raise chosen from chosen.__cause__
        if dataset.task == "fallacy":
            raise
    _check_task(dataset.name, dataset.task)
    return dataset.reload("train") if "train" in dataset.splits else dataset


def _check_benchmark(name: str, taxonomy: str | Path | Taxonomy | None) -> None:
    benchmark = SOURCES[name]
    _check_task(name, benchmark.task)
    if "train" not in benchmark.splits:
        raise InputError(
            f"{name} has no train split, and its test rows in a store would spoil its scores. "
            "Add another data set, or a file."
        )
    if taxonomy and load_taxonomy(taxonomy).name != benchmark.taxonomy:
        raise InputError(f"{name} comes with its own labels. Name a taxonomy for a file only.")


def _check_task(name: str, task: str) -> None:
    if task not in ("fallacy", "stance"):
        raise InputError(
            f"{name} has {task} labels, and a store holds fallacy and stance examples."
            f"{_OWN_LABELS.rstrip()}"
        )


def _example(dataset: Dataset, row: int, item: Item, topic: str | None) -> Example:
    source = dataset.name if dataset.split == "all" else f"{dataset.name} {dataset.split}"
    column = find_column(tuple(item.columns), ["explanation"]) if item.columns else None
    explanation = item.columns[column].strip() if column else ""
    fields: dict[str, Any] = {"explanation": explanation or None, "source": source}
    try:
        if dataset.task == "stance":
            unset = not item.inputs.keys() & {"topic", "thesis"}
            stance = StanceInput.model_validate(item.inputs | ({"topic": topic} if unset else {}))
            fields["topic"] = stance.topic or stance.thesis
        else:
            parts = FallacyInput.model_validate(item.inputs).focus
            fields["focus"] = tuple(parts or ())
        return Example(text=item.text, label=item.labels[0], **fields)
    except ValidationError as error:
        raise invalid(f"row {row} of {source}", error) from None


def _notes(dataset: Dataset) -> list[str]:
    notes = [] if dataset.name in SOURCES else list(dataset.notes)
    if dataset.name not in SOURCES and dataset.split == "train":
        notes.append("The file has a split column, so only its train rows were added.")
    if several := sum(len(item.labels) > 1 for item in dataset):
        notes.append(f"Rows with several labels were stored under the first: {several}.")
    return notes


def _conflicts(store: ExampleStore, examples: list[Example]) -> list[str]:
    def judged(example: Example) -> object:
        return wording(example.text), example.topic, example.focus

    labels: dict[object, set[str]] = defaultdict(set)
    for example in store.records(Example):
        labels[judged(example)].add(example.label)
    torn = {e.text for e in examples if len(labels[judged(e)]) > 1}
    if not torn:
        return []
    return [
        f"Texts that are now stored under more than one label: {len(torn)}, such as "
        f"{min(torn, key=len)[:80]!r}. `rhetograph store remove` takes out a wrong one."
    ]
