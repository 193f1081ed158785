"""Loading a benchmark by its name, or a user's labelled file by its path."""

import csv
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ...schemas.errors import InputError, unknown
from ...schemas.home import is_name
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from .catalogue import SOURCES, Source, source_named
from .claims import POOLS
from .items import OWN_TASKS, Dataset, Pool, Task, identified
from .own_file import read_labelled
from .own_labels import read_own_labels


def load_dataset(
    source: str | os.PathLike[str],
    split: str | None = None,
    *,
    limit: int | None = None,
    seed: int = 0,
    where: Mapping[str, str | Sequence[str]] | None = None,
    labels: Sequence[str] | None = None,
    path: str | os.PathLike[str] | None = None,
    task: Task | None = None,
    taxonomy: str | Path | Taxonomy | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """One split (by default `test`, else `all`) of a benchmark or of a labelled file.

    `where` keeps rows by their columns, `labels` keeps some fallacies only, and `limit` then takes
    a stratified sample. `path` leads to a benchmark's files. The last five describe a user's file,
    whose task is otherwise told from its labels.
    """
    if isinstance(source, str) and (source in SOURCES or not _is_path(source)):
        benchmark = source_named(source)
        if text_column or label_column:
            raise InputError(f"The columns of {source} are fixed. Name columns for a file only.")
        dataset = _benchmark(benchmark, split, path)
    elif path is not None:
        raise InputError("A path goes with a benchmark's name, not with a file. Drop one of them.")
    elif task in OWN_TASKS and isinstance(taxonomy, Taxonomy):
        dataset = read_own_labels(
            Path(source), split, task, taxonomy, text_column, label_column, encoding
        )
    else:
        dataset = read_labelled(
            Path(source), split, task, taxonomy, text_column, label_column, encoding
        )
    if task not in (None, dataset.task, *OWN_TASKS):
        fitting = ", ".join(name for name, other in SOURCES.items() if other.task == task)
        raise InputError(f"{source} has {dataset.task} labels, not {task} ones. Try: {fitting}.")
    if where:
        dataset = dataset.where(where)
    if labels:
        dataset = dataset.only(labels)
    return dataset if limit is None else dataset.sample(limit, seed)


def _is_path(source: str) -> bool:
    return not is_name(source) or Path(source).is_file()


def _benchmark(source: Source, split: str | None, path: str | os.PathLike[str] | None) -> Dataset:
    name, split = source.name, split or source.splits[0]
    if split not in source.splits:
        raise unknown(f"{name} split", split, source.splits)
    folder = Path(path).expanduser().absolute() if path is not None else source.find()
    cure = (
        f"It can't be redistributed: give --path, leading to {source.bring}."
        if source.bring
        else f"Run `rhetograph data fetch {name}`, or set RHETOGRAPH_DATA to your copies."
    )
    if folder is None or not folder.exists():
        raise InputError(
            f"The data set {name} isn't {f'at {folder}' if folder else 'here'}. {cure}"
        )
    try:
        items = identified(source.loader(folder, split))
        if not items:
            raise ValueError(f"no {split} rows were found")
        if not all(item.labels and isinstance(item.inputs["text"], str) for item in items):
            raise ValueError("a row lacks its text or its label")
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"Can't read {name} from {folder}: {cause}. {cure}") from error
    pooled = POOLS.get(source.folder_name)
    return Dataset(
        pool=pooled and Pool(f"{source.folder_name}-{split}", partial(pooled, folder, split)),
        name=name,
        task=source.task,
        split=split,
        splits=source.splits,
        items=items,
        taxonomy=load_taxonomy(source.taxonomy) if source.taxonomy else None,
        options=dict(source.options),
        groups=source.groups,
        notes=source.notes,
        reload=lambda other: _benchmark(source, other, path),
    )
