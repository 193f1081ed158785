"""Rows for a graph whose task is none of our four: it is scored on the labels that it offers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...batch.file_items import input_columns
from ...graphs.core.scheme import Scheme
from ...schemas.errors import InputError
from ...schemas.taxonomy import Label, Taxonomy
from ..datasets import Dataset, Item
from ..datasets.items import identified


def offered_labels(scheme: Scheme, options: Mapping[str, Any]) -> Taxonomy:
    """The task's choices as a taxonomy, which is how a file's labels are read and checked."""
    choices = scheme.task.choices(scheme.options.model_validate(dict(options)))
    if not choices:
        raise InputError(
            f"{scheme.name} can't be scored, since its task doesn't list its labels in `choices`."
        )
    # Unvalidated, since these labels need no definitions and may be spelled in any way.
    labels = (Label.model_construct(id=c.id, name=c.answer, aliases=c.aliases) for c in choices)
    return Taxonomy.model_construct(name=scheme.task.name, labels=tuple(labels))


def with_own_labels(rows: Dataset, scheme: Scheme, offered: Taxonomy) -> Dataset:
    """The rows as plain labelled texts, with the task's further inputs from their columns."""
    if not any(label in offered.ids for item in rows for label in item.labels):
        raise InputError(f"{scheme.name} gives none of the labels of {rows.name}.")
    first = rows.items[0]
    columns = input_columns(scheme.task.input.model_fields, list(first.columns), first.inputs)

    def filled(item: Item) -> Item:
        cells = {field: item.columns.get(column) for field, column in columns.items()}
        return replace(item, inputs=item.inputs | {f: cell for f, cell in cells.items() if cell})

    return replace(rows, task="labels", taxonomy=None, items=identified(map(filled, rows)))
