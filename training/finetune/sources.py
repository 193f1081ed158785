"""Reading what `train` was given: named data sets, files and rows."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...evals.datasets import Dataset, Item, load_dataset
from ...evals.datasets.catalogue import SOURCES
from ...evals.datasets.items import digest
from ...readers.text.passages import passages, sentences
from ...schemas.errors import InputError, unknown
from ...schemas.home import is_name
from .rows import Row, Rows
from .tables import TableOptions, read_table

Source = str | os.PathLike[str] | Dataset | Rows
# Every epoch reads all held-out rows, and more than this would choose no better.
_MOST_DEV_ROWS = 1000


def read_source(source: Source, options: TableOptions, limit: int | None, seed: int) -> Rows:
    """The source's rows, each with its place. With `limit`, a sample of that many to train on."""
    if isinstance(source, Rows):
        read = source
    elif isinstance(source, Dataset):
        read = _rows(source, list(_dataset_rows(source, None)))
    elif isinstance(source, str) and source in SOURCES:
        read = _benchmark(source, seed)
    elif isinstance(source, str) and is_name(source) and not Path(source).is_file():
        raise unknown("file or data set", source, SOURCES)
    else:
        read = read_table(Path(source), options)
    rows = [replace(r, number=r.number or n) for n, r in enumerate(read.rows, 1)]
    if limit is not None:
        held = _sample([row for row in rows if row.held_out], max(limit // 4, 1), seed)
        rows = _sample([row for row in rows if not row.held_out], limit, seed) + held
    return replace(read, rows=rows)


def _benchmark(name: str, seed: int) -> Rows:
    splits = SOURCES[name].splits
    if "train" not in splits and "dev" not in splits:
        raise InputError(
            f"{name} has only test rows, which are never trained on. Use it with `rhetograph eval`."
        )
    main = load_dataset(name, "train" if "train" in splits else "dev")
    if main.split == "dev" or "dev" not in splits:
        return _rows(main, list(_dataset_rows(main, None)))
    tested = {item.text for item in main.reload("test")} if "test" in splits else set[str]()
    dev = main.reload("dev")
    clean = replace(dev, items=tuple(item for item in dev if item.text not in tested))
    if len(clean) < len(dev) / 2:
        note = f"The dev rows of {name} are test rows too, so a part of train was held out instead."
        return replace(_rows(main, list(_dataset_rows(main, None))), notes=(note,))
    held = _dataset_rows(clean.sample(_MOST_DEV_ROWS, seed), True)
    return _rows(main, [*_dataset_rows(main, False), *held])


def _rows(dataset: Dataset, rows: list[Row]) -> Rows:
    known = SOURCES.get(dataset.name)
    credit, licence = (known.credit, known.licence) if known else ("", "")
    return Rows(dataset.name, rows, credit, licence, dataset.taxonomy)


def _dataset_rows(dataset: Dataset, held_out: bool | None) -> Iterator[Row]:
    if dataset.task == "verify":
        raise InputError(
            f"The labels of {dataset.name} rest on evidence, so they can't be learned."
        )
    for item in dataset:
        row = Row(
            item.text,
            "labels" if dataset.task == "claims" else dataset.task,
            item.labels,
            focus=item.inputs.get("focus") or (),
            thesis=item.inputs.get("thesis") or item.inputs.get("topic"),
            held_out=held_out,
            group=item.columns.get("document"),
        )
        yield from _persuasion_rows(item, row) if dataset.task == "persuasion" else [row]


def _persuasion_rows(item: Item, row: Row) -> Iterator[Row]:
    """Nearly every article uses nearly every strategy, so marked spans teach by the sentence."""
    if item.strategies is None:
        raise InputError("Persuasion is learned from strategies or techniques. Name them.")
    if not item.spans:
        yield replace(row, labels=[*item.strategies, item.columns.get("techniques", "")])
        return
    for passage in passages(item.text):
        for start, end in sentences(item.text, passage):
            used = sorted({s.label for s in item.spans if s.start < end and s.end > start})
            yield replace(row, text=item.text[start:end], labels=used, group=row.group or item.id)


def _sample(rows: list[Row], size: int, seed: int) -> list[Row]:
    """`size` rows, with the labels in proportion."""
    strata: dict[tuple[str, ...], list[int]] = {}
    for at in sorted(range(len(rows)), key=lambda at: digest([seed, rows[at].text])):
        strata.setdefault((rows[at].head, *rows[at].labels[:1]), []).append(at)
    ranks = {at: (n + 0.5) / len(each) for each in strata.values() for n, at in enumerate(each)}
    return [rows[at] for at in sorted(sorted(ranks, key=ranks.__getitem__)[:size])]
