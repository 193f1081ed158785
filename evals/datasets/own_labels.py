"""A user's file whose labels belong to none of our tasks. It is read as `train` reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ...readers.tables import columns as cols
from ...readers.tables.reading import Table
from ...schemas.errors import InputError, unknown
from ...schemas.taxonomy import Taxonomy
from .items import Dataset, Item, Task, identified
from .label_cells import LABEL_NAMES, read_labels
from .names import UnknownLabelError, resolved
from .own_file import chosen_split

_NONE = "none"


def set_name(labels: Iterable[str]) -> str:
    """Several labels as one, so that accuracy asks for exactly the right set."""
    return "; ".join(sorted(labels)) or _NONE


def read_own_labels(
    path: Path,
    split: str | None,
    task: Task,
    offered: Taxonomy,
    text_column: str | None,
    label_column: str | None,
    encoding: str | None = None,
) -> Dataset:
    """The file as a data set of one of the `offered` labels a row, or under `label_sets` of any."""
    table = Table(path, [text_column, label_column, *cols.TEXT_NAMES, *LABEL_NAMES[:2]], encoding)
    named = [] if label_column is None else [cols.named_column(table.columns, label_column)]
    text = table.text_column(text_column, besides=named)
    table.notes += table.chosen(text, text_column)
    others = [column for column in table.columns if column != text]
    # Of several columns of 0 and 1, those that aren't named after a label hold something else.
    if not named and not cols.find_column(others, LABEL_NAMES):
        named = [column for column in others if column in offered.ids]
    rows = list(table)
    said, label_columns = read_labels([row.cells for row in rows], others, named)
    items: list[Item] = []
    for row, labelled in zip(rows, said, strict=True):
        words = cols.cell_text(row.cells.get(text))
        if not labelled or labelled.unknown or not words.strip():
            continue
        try:
            ids = _ids(labelled.names, offered, task)
        except UnknownLabelError as error:
            fault = unknown("label", error.name[:80], offered.ids)
            raise InputError(f"Row {row.number} of {path.name}: {fault}") from error
        if ids or task == "label_sets":
            cells = {c: cols.cell_text(row.cells.get(c)) for c in others if c not in label_columns}
            item = Item({"text": words}, ids, cells)
            items.append(_as_set(item) if task == "label_sets" else item)
    if not items:
        raise InputError(f"No row of {path.name} has both a text and a label. Fill them in.")
    notes = list(table.notes)
    if skipped := len(rows) - len(items):
        notes.append(f"Rows that were skipped, as their text or a label is blank: {skipped:,}.")
    split, splits = chosen_split(items, table.columns, split, path)
    return Dataset(
        name=path.name,
        task=task,
        split=split,
        splits=tuple(splits),
        items=identified(splits[split]),
        notes=tuple(notes),
        reload=lambda other: read_own_labels(path, other, task, offered, text, label_column),
    )


def _ids(names: Sequence[str], offered: Taxonomy, task: Task) -> tuple[str, ...]:
    # Punctuation may be all that tells two of a user's labels apart, as in C and C++.
    spelled = {id.casefold(): id for id in offered.ids}
    if task == "label_sets":
        spelled.setdefault(_NONE, _NONE)
    lines = (line for name in names for line in name.splitlines())
    ids = resolved(lines, lambda x: spelled.get(x.strip().casefold()) or offered.resolve(x))
    return tuple(id for id in ids if id in offered.ids)


def _as_set(item: Item) -> Item:
    return replace(item, labels=(set_name(item.labels),), strategies=item.labels)
