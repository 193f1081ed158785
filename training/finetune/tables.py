"""A user's table as training rows, in any format that `batch` reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...classifiers.encoder.manifest import OWN_LABELS
from ...evals.datasets.label_cells import LABEL_NAMES, Labelled, listed, read_labels, separated
from ...readers.tables import columns as cols
from ...readers.tables.reading import Table
from ...schemas.errors import InputError, unknown
from ...schemas.taxonomy import Taxonomy
from .rows import Row, Rows, counted, places
from .tasks import HEADS, fitting_taxonomy, task_of

_EXTRAS = {
    **{
        name: (name,) for name in ("task", "unknown", "focus", "thesis", "topic", "group", "weight")
    },
    "split": ("split", "set"),
}
# A table may well have such a column for a purpose of its own.
_USES = {"group": "keeps rows on one side of the hold-out", "weight": "weighs the rows"}
_HELD_OUT = {"train": False, "training": False} | dict.fromkeys(
    ("dev", "val", "valid", "validation", "held_out"), True
)


@dataclass(frozen=True)
class TableOptions:
    """What the user said about their files."""

    task: str | None = None
    taxonomy: Taxonomy | None = None
    text_column: str | None = None
    label_columns: Sequence[str] = ()
    encoding: str | None = None


def read_table(path: Path, options: TableOptions) -> Rows:
    """The labelled rows of a file. Those without a text or a label are counted in its notes."""
    named = options.label_columns
    table = Table(
        path, [options.text_column, *named, *cols.TEXT_NAMES, *LABEL_NAMES[:2]], options.encoding
    )
    taken = {cols.named_column(table.columns, name) for name in named}
    text = table.text_column(options.text_column, besides=taken)
    free = [column for column in table.columns if column != text and column not in taken]
    extras = {k: c for k, names in _EXTRAS.items() if (c := cols.find_column(free, names))}
    cells = [row.cells for row in table]
    others = [c for c in table.columns if c != text and c not in extras.values()]
    labels, label_columns = read_labels(cells, others, named)
    notes = [*table.notes, *table.chosen(text, options.text_column)]
    if label_columns[1:] and not named:
        notes.append(
            f"The labels of {path.name} are its 0/1 columns: {cols.listed(label_columns)}."
        )

    def cell(at: int, key: str) -> str:
        return cols.cell_text(cells[at].get(extras.get(key, key))).strip() if key in extras else ""

    for key, known in (("split", {*_HELD_OUT, "test"}), ("task", set(HEADS))):
        values = {cell(at, key).casefold() for at in range(len(cells))} - {""}
        if not values & known:
            extras.pop(key, None)  # Some other column of that name.
        elif odd := values - known:
            raise InputError(f"In {path.name}: {unknown(key, min(odd)[:40], known)}")
    notes += [
        f"In {path.name}, the column {extras[key]!r} {use}. Rename it if it means something else."
        for key, use in _USES.items()
        if key in extras
    ]
    texts = [cols.cell_text(row.get(text)) for row in cells]
    skipped: dict[str, list[Row]] = {}
    by_task: dict[str | None, dict[int, Labelled]] = {}
    for at, labelled in enumerate(labels):
        tested = cell(at, "split").casefold() == "test"
        if labelled and texts[at].strip() and not tested:
            by_task.setdefault(cell(at, "task").casefold() or options.task, {})[at] = labelled
        else:
            why = "marked test" if tested else f"without a {'text' if labelled else 'label'}"
            skipped.setdefault(why, []).append(Row("", source=path.name, number=at + 1))
    notes += [f"Skipped {counted(len(r))} {why}: {places(r)}." for why, r in skipped.items()]
    if not by_task:
        raise InputError(f"{path.name} has no row to train on. {' '.join(notes)}")

    def rows_of(head: str, labelled: dict[int, Labelled]) -> Iterator[Row]:
        said = separated([*labelled.values()]) if head == OWN_LABELS else labelled.values()
        for at, (names, open_) in zip(labelled, said, strict=True):
            yield Row(
                texts[at],
                head,
                names,
                [*open_, *listed(cell(at, "unknown"))],
                listed(cell(at, "focus")),
                cell(at, "thesis") or cell(at, "topic") or None,
                _HELD_OUT.get(cell(at, "split").casefold()),
                cell(at, "group") or None,
                _number(cell(at, "weight") or "1", f"Row {at + 1} of {path.name}"),
                path.name,
                at + 1,
            )

    rows: list[Row] = []
    taxonomy = options.taxonomy
    for task, labelled in by_task.items():
        names = [each.names for each in labelled.values()]
        if task is None:
            has_thesis = bool({"thesis", "topic"} & extras.keys())
            task, note = ("fallacy", "") if taxonomy else task_of(names, has_thesis)
            notes += [f"{path.name}: {note}"] if note else []
        if task == "fallacy":
            taxonomy = taxonomy or fitting_taxonomy(names)
        rows += rows_of(task, labelled)
    return Rows(path.name, rows, taxonomy=taxonomy, notes=notes)


def _number(cell: str, place: str) -> float:
    try:
        return float(re.sub(r"^(\d+),(\d{1,2})$", r"\1.\2", cell))
    except ValueError:
        raise InputError(
            f"{place} has the weight {cell[:40]!r}. Give a number, or rename that column."
        ) from None
