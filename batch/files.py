"""A graph run over a user's file."""

import hashlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ..readers.tables.reading import Table
from ..schemas.errors import InputError, unknown
from ..schemas.home import data_folder
from .engines import on_threads
from .estimate import estimate
from .file_items import FileItems
from .formats import Layout
from .jobs import BatchJob
from .journal import StoredRun
from .on_ray import on_ray
from .output import check_path
from .plan import Plan, make_plan
from .runner import run_items, settings_of
from .slim import check_fits_a_workbook
from .weights import trained_on_warning

_Path = str | os.PathLike[str]


def run_batch(
    graph: str,
    file: _Path,
    out: _Path | None = None,
    *,
    model: Any = None,
    example_store: Any = None,
    text_column: str | None = None,
    encoding: str | None = None,
    topic: str | None = None,
    thesis: str | None = None,
    topic_column: str | None = None,
    thesis_column: str | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    dry_run: bool = False,
    overwrite: bool = False,
    retry_failed: bool = False,
    cache: bool = True,
    engine: Literal["threads", "ray"] = "threads",
    workers: int | None = None,
    progress: bool = False,
    slim: bool = False,
    graph_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Run `graph` over every row of `file`, write one row for each to `out`, and return a summary.

    `out` is a .jsonl, .csv or .xlsx file, and the same call resumes it. A workbook, or a `slim`
    CSV, has only the input's columns, the label, the status and each probability. A `dry_run`
    needs no `out`, writes nothing, asks no model, and returns the `calls`, tokens and `cost_usd`
    to expect.

    `model`, `example_store` and `options` are those of `build`. An option that has the name of
    one of these keywords goes in `graph_options`.

    A row that fails has the status `error`. What would fail every row raises: `InputError` for
    the file or a setting, `ModelError` for a bad key or a dead server.
    """
    if engine not in ("threads", "ray"):
        raise unknown("engine", engine, ("threads", "ray"))
    if workers is not None and (engine != "ray" or workers < 1):
        raise InputError("The number of workers is for the Ray engine, and must be 1 or more.")
    if out is None and not dry_run:
        raise InputError("Name the output, a .jsonl, .csv or .xlsx file, with --out.")
    plan = make_plan(BatchJob(graph, model, example_store, {**options, **(graph_options or {})}))
    table = Table(file, [text_column], encoding)
    items = FileItems(
        table,
        plan.input.model_fields,
        {"text": text_column, "topic": topic_column, "thesis": thesis_column},
        {"topic": topic, "thesis": thesis},
    )
    about: dict[str, Any] = {f"{field} column": name for field, name in items.columns.items()}
    about |= {**items.values, "layout": None}
    path = None if out is None else Path(out).expanduser()
    if path:
        check_path(path, table.path)
        about |= _format(path.suffix.lower(), slim, table, plan)
    if dry_run or not path:
        run = StoredRun(_folder(path)) if path and not overwrite else None
        changed = run and run.changes(settings_of(plan, items, about), plan.at_default)
        same = None if changed else run
        retry = same.to_retry() if same else set[int]()
        report = estimate(
            plan, items, lambda row: bool(same and same.has(row) and row not in retry)
        )
    else:
        report = run_items(
            plan,
            items,
            _folder(path),
            about=about,
            out=path,
            concurrency=concurrency,
            max_cost=max_cost,
            cache=cache,
            overwrite=overwrite,
            retry_failed=retry_failed,
            progress=progress,
            engine=partial(on_ray, workers=workers) if engine == "ray" else on_threads,
        )
    texts = (item.inputs["text"] for item in items)
    seen = trained_on_warning(plan.weights, texts) if plan.weights else []
    warnings = table.notes + seen + report["warnings"]
    return report | {"text_column": items.columns["text"], "warnings": warnings}


def _format(suffix: str, slim: bool, table: Table, plan: Plan) -> dict[str, Any]:
    """The settings that say how the output is written."""
    if not slim and suffix != ".xlsx":
        shown = plan.settings["options"].get("transcript")
        keys = [key for key in plan.blank if key != "transcript" or shown]
        result = list(dict.fromkeys(["status", "label", "error", *keys]))
        return {"layout": Layout(input=table.columns, result=result)} if suffix == ".csv" else {}
    if suffix not in (".csv", ".xlsx"):
        raise InputError("A slim output is a .csv or .xlsx file. Choose one, or leave --slim out.")
    if not (labels := [key for key in ("label", "labels") if key in plan.result.model_fields]):
        raise InputError(
            f"{plan.job.graph} gives no label for a slim output to show. Write a .jsonl or .csv "
            "file, without --slim."
        )
    if suffix == ".xlsx":
        check_fits_a_workbook(table)
    return {"slim": True, "layout": Layout(input=table.columns, result=[*labels, "status"])}


def _folder(out: Path) -> Path:
    """Where the journal of the run that writes `out` is kept."""
    return data_folder("batches") / hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:16]
