"""Loaders of the five disinformation benchmarks. As in the PCoT paper, only `content` is judged."""

from collections.abc import Iterator
from pathlib import Path

from .files import read_csv
from .items import Item
from .names import label_ids


def coaid(folder: Path, split: str) -> Iterator[Item]:
    for row in _rows(folder, split):
        form = "post" if "post" in row["article_type"] else "article"
        yield _item(row, form=form, cutoff="before")


def ectf(folder: Path, split: str) -> Iterator[Item]:
    return (_item(row, form="post", cutoff="before") for row in _rows(folder, split))


def isot(folder: Path, split: str) -> Iterator[Item]:
    for row in _rows(folder, split):
        yield _item(row, form="article", cutoff="before", subject=row["subject"])


def eudisinfo(folder: Path, split: str) -> Iterator[Item]:
    return (_item(row, form="article", cutoff="after") for row in _rows(folder, split))


def multidis(folder: Path, split: str) -> Iterator[Item]:
    for row in _rows(folder, split):
        yield _item(row, form="article", cutoff="after", topic=row["Article_Topic"].lower())


def _rows(folder: Path, split: str) -> list[dict[str, str]]:
    return read_csv(folder / f"{split.replace('dev', 'validation')}.csv")


def _item(row: dict[str, str], **columns: str) -> Item:
    return Item({"text": row["content"]}, label_ids([row["label"]], "disinformation"), columns)
