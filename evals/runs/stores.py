"""The store that a graph draws on while it is being scored."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...retrieval import Example, ExampleStore, Pattern
from ...retrieval.store.example_store import open_store
from ...retrieval.store.records import wording
from ...schemas.errors import InputError
from ...schemas.home import cache_folder
from ...schemas.taxonomy import Taxonomy
from ..datasets import Dataset, Item
from ..datasets.items import digest
from ..scoring.leakage import near_duplicates


class EvalStore(NamedTuple):
    """A store, and what a report says of it."""

    store: ExampleStore
    origin: str
    notes: tuple[str, ...] = ()

    def near_duplicates(self, items: Sequence[Item]) -> list[bool] | None:
        """For each item, whether the store nearly holds its text or its focus."""
        if not (examples := self.store.records(Example)):
            return None
        texts = near_duplicates([i.text for i in items], [e.text for e in examples])
        parts = near_duplicates(
            [" ".join(item.inputs.get("focus", ())) for item in items],
            [" ".join(example.focus) for example in examples],
        )
        return [text or part for text, part in zip(texts, parts, strict=True)]

    def labels(self, taxonomy: Taxonomy) -> tuple[str, ...]:
        """The taxonomy's labels of which the store has examples or patterns."""
        known = [self.store.by_label(kind, taxonomy) for kind in (Example, Pattern)]
        return tuple(sorted({*known[0], *known[1]}))


def store_for(dataset: Dataset, named: ExampleStore | str | Path | None) -> EvalStore:
    """The store that was named, else the data set's train split, else the starter store."""
    if named is not None:
        store = open_store(named)
        return EvalStore(store, Path(store.name).name)
    if "train" not in dataset.splits or dataset.task not in ("fallacy", "stance"):
        note = f"{dataset.name} has no train split of examples, so the starter store was used."
        return EvalStore(ExampleStore(), "starter", (note,))
    train = dataset.reload("train")
    if dataset.split not in ("train", "all"):
        return EvalStore(train_store(train), f"the train split of {dataset.name}")
    # A classifier fitted on the very rows that it is scored on couldn't look away from them.
    scored = {wording(item.text) for item in dataset}
    if not (rest := tuple(item for item in train if wording(item.text) not in scored)):
        raise InputError(
            f"Scoring every train row of {dataset.name} leaves none to draw examples from. "
            "Give --limit, another --split, or a --store."
        )
    origin = f"the train rows of {dataset.name} that aren't scored"
    return EvalStore(train_store(replace(train, items=rest)), origin)


def train_store(train: Dataset, folder: Path | None = None) -> ExampleStore:
    """These rows as a store: in `folder`, or in the cache under a hash of what they hold."""
    examples = [
        Example(
            text=item.text,
            label=item.labels[0],
            topic=item.inputs.get("topic") or item.inputs.get("thesis"),
            focus=item.inputs.get("focus", ()),
            source=f"{train.name} train",
        )
        for item in train
    ]
    ids = {example.id for example in examples}
    store = ExampleStore(folder or cache_folder("stores") / digest(sorted(ids))[:16])
    # Warnings quote this name, and a summary should hold no path of the machine that made it.
    store.name = f"{train.name}-train"
    if not store.exists or {example.id for example in store.records(Example)} != ids:
        store.add(examples, replacing=lambda _: True, taxonomy=train.taxonomy)
    return store
