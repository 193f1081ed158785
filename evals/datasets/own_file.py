"""A user's labelled file, in any format that `batch` reads."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...readers.tables import columns as cols
from ...readers.tables.reading import Row, Table
from ...schemas.errors import InputError, unknown
from ...schemas.taxonomy import BUILT_IN, Taxonomy, load_taxonomy
from .items import Dataset, Item, Task, identified
from .label_cells import listed
from .names import ALIASES, UnknownLabelError, label_ids
from .persuasion import persuasion_item

_LABEL_NAMES = ("label", "labels", "gold", "gold_label", "class", "category", "annotation")
_TASK_LABEL_NAMES = ("fallacy", "fallacy_type", "stance", "strategies", "techniques")
_SPLITS = {"test": "test", "dev": "dev", "val": "dev", "validation": "dev", "train": "train"}
_EXTRA_INPUTS = {"fallacy": ("focus",), "stance": ("topic", "thesis")}


def read_labelled(
    path: Path,
    split: str | None,
    task: Task | None,
    taxonomy: str | Path | Taxonomy | None,
    text_column: str | None,
    label_column: str | None,
    encoding: str | None = None,
) -> Dataset:
    """The file as a data set. A `split` column, if it has one, cuts it into train, dev and test."""
    table = Table(path, [text_column, label_column, *cols.TEXT_NAMES], encoding)
    label = _label_column(table.columns, label_column)
    text = table.text_column(text_column, besides=[label])
    table.notes += table.chosen(text, text_column)
    rows = list(table)
    names = [listed(row.cells.get(label)) for row in rows]
    task = task or ("fallacy" if taxonomy else _task_of(names))
    fallacies = load_taxonomy(taxonomy or "general") if task == "fallacy" else None
    found = {key: cols.find_column(table.columns, [key]) for key in _EXTRA_INPUTS.get(task, ())}
    extras = {key: column for key, column in found.items() if column}
    items: list[Item] = []
    for row, named in zip(rows, names, strict=True):
        where = f"Row {row.number} of {path.name}"
        if not (words := cols.cell_text(row.cells.get(text))).strip():
            raise InputError(f"{where} has nothing in {text!r}. Fill it in or remove the row.")
        try:
            item = _item(words, named, fallacies or task)
        except UnknownLabelError as error:
            raise InputError(f"{where}: {_cure(error.name, names, fallacies or task)}") from error
        if not item.labels:
            raise InputError(f"{where} has nothing in {label!r}. Label it or remove the row.")
        others = {c: cols.cell_text(v) for c, v in row.cells.items() if c not in (text, label)}
        items.append(replace(item, inputs=item.inputs | _extras(row, extras), columns=others))
    split, splits = chosen_split(items, table.columns, split, path)
    return Dataset(
        name=path.name,
        task=task,
        split=split,
        splits=tuple(splits),
        items=identified(splits[split]),
        taxonomy=fallacies,
        notes=tuple(table.notes),
        reload=lambda other: read_labelled(path, other, task, taxonomy, text, label),
    )


def chosen_split(
    items: list[Item], columns: tuple[str, ...], split: str | None, path: Path
) -> tuple[str, dict[str, list[Item]]]:
    """The split that was asked for or else the default one, and the items of each."""
    splits = _splits(items, cols.find_column(columns, ["split", "set"]))
    split = split or next(iter(splits))
    if split not in splits:
        raise unknown(f"{path.name} split", split, splits)
    return split, splits


def _label_column(columns: tuple[str, ...], name: str | None) -> str:
    if name is not None:
        return cols.named_column(columns, name)
    if found := cols.find_column(columns, _LABEL_NAMES + _TASK_LABEL_NAMES):
        return found
    raise InputError(
        f"Can't tell which column holds the label. The columns are: {cols.listed(columns)}. "
        "Name it with --label-column."
    )


def _item(text: str, names: list[str], among: Task | Taxonomy) -> Item:
    try:
        labels = label_ids(names, among)
    except UnknownLabelError:
        if among != "persuasion":
            raise
        return persuasion_item(text, names)
    if among == "persuasion" and labels in ((), ("no_persuasion",)):
        return persuasion_item(text, [])
    return Item({"text": text}, labels)


def _known(names: list[list[str]], among: Task | Taxonomy) -> float:
    """The share of the file's distinct labels that are labels of `among`."""
    distinct, known = {tuple(named) for named in names}, 0
    for named in distinct:
        with suppress(UnknownLabelError):
            known += bool(_item("", list(named), among))
    return known / len(distinct)


def _task_of(names: list[list[str]]) -> Task:
    fits: dict[Task, float] = {"fallacy": max(_known(names, load_taxonomy(t)) for t in BUILT_IN)}
    fits |= {task: _known(names, task) for task in ALIASES}
    return max(fits, key=fits.__getitem__)


def _cure(name: str, names: list[list[str]], among: Task | Taxonomy) -> str:
    if not isinstance(among, Taxonomy):
        return str(unknown(f"{among} label", name[:80], ALIASES[among]))
    fitting = next((t for t in BUILT_IN if _known(names, load_taxonomy(t)) == 1), None)
    hint = f" All the file's labels are in --taxonomy {fitting}." if fitting else ""
    return f"{unknown(f'{among.name} label', name[:80], among.ids)}{hint}"


def _extras(row: Row, columns: dict[str, str]) -> dict[str, Any]:
    cells = {key: row.cells.get(column) for key, column in columns.items()}
    values = {k: listed(v) if k == "focus" else cols.cell_text(v).strip() for k, v in cells.items()}
    return {key: value for key, value in values.items() if value}


def _splits(items: list[Item], column: str | None) -> dict[str, list[Item]]:
    """The items of each split, the default one first."""
    places = [_SPLITS.get(item.columns.get(column or "", "").strip().lower()) for item in items]
    if None in places:
        return {"all": items}
    order = [split for split in ("test", "dev", "train") if split in places]
    cut = {s: [item for item, at in zip(items, places, strict=True) if at == s] for s in order}
    return cut | {"all": items}
