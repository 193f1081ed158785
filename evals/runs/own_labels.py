"""Rows for a graph whose task is none of our four: it is scored on the labels that it offers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...batch.file_items import input_columns
from ...graphs.core.building import sort_keywords
from ...graphs.core.scheme import Scheme
from ...models.form import Choice
from ...nodes.classify.encoder import head_of
from ...nodes.core.encoders import weights_of
from ...nodes.core.run import Run
from ...schemas.errors import InputError
from ...schemas.options.encoder import EncoderOptions
from ...schemas.taxonomy import Label, Taxonomy
from ..datasets import Dataset, Item, Task
from ..datasets.items import identified


def offered_labels(scheme: Scheme, given: Mapping[str, Any]) -> tuple[Task, Taxonomy]:
    """Whether the graph gives one label or a set, and its labels as a taxonomy."""
    task: Task = "labels" if "label" in scheme.task.result.model_fields else "label_sets"
    options, resources = sort_keywords(scheme, dict(given))
    choices = scheme.task.choices(options)
    if isinstance(options, EncoderOptions):
        head = head_of(weights_of(Run(scheme.name, options, resources=resources)))
        choices = tuple(Choice(label, label) for label in head.labels)
        task = "label_sets" if head.multi_label else "labels"
    if not choices:
        raise InputError(
            f"{scheme.name} can't be scored, since its task doesn't list its labels in `choices`."
        )
    # Unvalidated, since these labels need no definitions and may be spelled in any way.
    labels = (Label.model_construct(id=c.id, name=c.answer, aliases=c.aliases) for c in choices)
    return task, Taxonomy.model_construct(name=scheme.task.name, labels=tuple(labels))


def with_own_labels(rows: Dataset, scheme: Scheme, task: Task, offered: Taxonomy) -> Dataset:
    """The rows as plain labelled texts, with the task's further inputs from their columns."""
    if task == "label_sets" != rows.task:
        raise InputError(f"{scheme.name} gives several labels a text. Score it on a file of those.")
    if task == "labels" and not any(x in offered.ids for item in rows for x in item.labels):
        raise InputError(f"{scheme.name} gives none of the labels of {rows.name}.")
    first = rows.items[0]
    columns = input_columns(scheme.task.input.model_fields, list(first.columns), first.inputs)

    def filled(item: Item) -> Item:
        cells = {field: item.columns.get(column) for field, column in columns.items()}
        return replace(item, inputs=item.inputs | {f: cell for f, cell in cells.items() if cell})

    return replace(rows, task=task, taxonomy=None, items=identified(map(filled, rows)))
