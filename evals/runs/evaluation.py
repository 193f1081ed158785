"""Running a graph over labelled rows, and scoring it."""

import glob
import os
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...batch.jobs import BatchJob
from ...batch.journal import read_run
from ...schemas.errors import InputError, RhetographError
from ...schemas.home import data_folder
from ..datasets import Dataset
from ..datasets.items import digest, unknown_column
from ..scoring.summary import rescore


def evaluate(
    graph: str,
    dataset: str | os.PathLike[str] | Dataset,
    *,
    model: Any = None,
    example_store: Any = None,
    split: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    repeats: int = 1,
    by: str | Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    cache: bool = True,
    overwrite: bool = False,
    progress: bool = False,
    graph_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The scores of a graph on a benchmark, a labelled file, or what `load_dataset` gave.

    The data sets the taxonomy and genre unless `options` do. The run is kept in the folder `out`,
    which the summary names: the same call resumes it, or scores it again without asking the model.
    `by` adds scores by those columns. A run that stops early raises, and gives no scores.
    An option that has the name of one of these keywords goes in `graph_options`.
    """
    # These import LangGraph, which loading data and comparing runs can do without.
    from ...batch.runner import run_items, settings_of
    from .trials import plan_trial, rows_for

    options |= graph_options or {}
    columns = [by] if isinstance(by, str) else by
    rows = rows_for(graph, dataset, options, split=split, limit=limit, seed=seed)
    for column in columns:
        if not any(column in item.columns for item in rows):
            raise unknown_column(column, (item.columns for item in rows))
    plan, items, setup = plan_trial(
        BatchJob(graph, model, example_store, options), rows, seed, repeats
    )
    about = setup.model_dump(mode="json")
    if out is None:
        name = f"{graph}-{Path(rows.name).stem[:40]}"
        out = _default_folder(name, settings_of(plan, items, about), plan.at_default)
    folder = Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A run is kept in a folder: choose another output.")
    ran = run_items(
        plan,
        items,
        folder,
        about=about,
        concurrency=concurrency,
        max_cost=max_cost,
        cache=cache,
        overwrite=overwrite,
        progress=progress,
    )
    if ran["done"] < ran["rows"]:
        why = ran["warnings"][-1] if ran["stopped"] else "Stopped. Run it again to go on."
        raise RhetographError(
            f"{why} {ran['done']:,} of {ran['rows']:,} rows are kept in {folder}, "
            "and are scored when all are done."
        )
    return rescore(folder, columns)


def _default_folder(name: str, settings: dict[str, Any], at_default: Container[str]) -> Path:
    """The folder named after these settings, or after what they were before an option was added."""
    folder = data_folder("runs") / f"{name}-{digest(settings)[:8]}"
    if not folder.exists():
        for other in sorted(folder.parent.glob(f"{glob.escape(name)}-{'[0-9a-f]' * 8}")):
            with suppress(InputError):
                if not read_run(other).changes(settings, at_default):
                    return other
    return folder
