"""The labelled rows that a store is calibrated on."""

import os
from dataclasses import replace
from typing import Any

from ..classifiers.ridge import is_model_written
from ..evals.datasets import Dataset, Item, load_dataset
from ..evals.datasets.catalogue import SOURCES
from ..evals.datasets.items import identified
from ..retrieval import Example, ExampleStore
from ..retrieval.store.records import wording
from ..schemas.errors import InputError
from ..schemas.taxonomy import Taxonomy, load_taxonomy

LEAST_ROWS = 20


def real_rows(
    store: ExampleStore,
    source: str | os.PathLike[str] | None,
    split: str | None,
    taxonomy: Taxonomy | None,
    **columns: Any,
) -> tuple[Dataset, Taxonomy]:
    """The rows of `source` or else of the store, less the starter's, and their taxonomy."""
    usual = taxonomy or store.taxonomy or load_taxonomy("general")
    if source is None:
        if split or any(columns.values()):
            raise InputError("A split or a column goes with a file or a data set. Name one.")
        rows = _own_examples(store, usual)
    elif source in SOURCES:
        rows = load_dataset(source, split or "dev", task="fallacy", **columns)
        if taxonomy not in (None, rows.taxonomy):
            raise InputError(
                f"{source} comes with its own labels. Name a taxonomy for a file only."
            )
    else:
        rows = load_dataset(source, split or "all", task="fallacy", taxonomy=usual, **columns)
        if rows.split == "all" and len(rows.splits) > 1 and not split:
            # Its test rows are for scoring, and its train rows are probably in the store.
            rows = rows.reload("dev" if "dev" in rows.splits else "train")
    starter = {wording(example.text) for example in ExampleStore().records(Example)}
    rows = replace(rows, items=tuple(item for item in rows if wording(item.text) not in starter))
    if len(rows) < LEAST_ROWS:
        raise InputError(
            f"Calibrating takes at least {LEAST_ROWS} labelled texts, and {rows.name} has "
            f"{len(rows)}. Model-written examples, such as the starter store's, don't count. Give "
            "a labelled file or a data set."
        )
    return rows, rows.taxonomy or usual


def _own_examples(store: ExampleStore, taxonomy: Taxonomy) -> Dataset:
    items = identified(
        Item({"text": example.text, "focus": list(example.focus)}, (label,))
        for label, examples in store.by_label(Example, taxonomy).items()
        for example in examples
        if not is_model_written(example)
    )
    rows = Dataset("the store", "fallacy", "all", ("all",), items, lambda _: rows, taxonomy)
    return rows
