"""`rhetograph batch`: one graph over every row of a file."""

import os
import sys
import threading
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.table import Table

from ...schemas.errors import unknown
from .. import console
from ..console import err, plain, print_json
from ..flags import (
    GraphArgument,
    JsonFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
)


def _flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


def batch(
    graph: GraphArgument,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, JSONL, JSON, xlsx, Parquet, or .txt with an item a line.",
        ),
    ],
    out: Annotated[Path | None, _flag("--out", "The .jsonl or .csv file to write.", "OUT")] = None,
    text_column: Annotated[
        str | None, _flag("--text-column", "The column to judge, if it isn't obvious.", "C")
    ] = None,
    topic: Annotated[str | None, _flag("--topic", "For stance: every row's topic.")] = None,
    thesis: Annotated[str | None, _flag("--thesis", "For stance: every row's thesis.")] = None,
    topic_column: Annotated[
        str | None, _flag("--topic-column", "The topics' column, if not 'topic'.", "C")
    ] = None,
    thesis_column: Annotated[
        str | None, _flag("--thesis-column", "The theses' column, if not 'thesis'.", "C")
    ] = None,
    concurrency: Annotated[
        int | None, _flag("--concurrency", "The most requests in flight. By default 16.", "N")
    ] = None,
    max_cost: Annotated[
        float | None, _flag("--max-cost", "Stop before the whole run costs more.", "DOLLARS")
    ] = None,
    dry_run: Annotated[
        bool, _flag("--dry-run", "Estimate calls, tokens and cost, and ask no model.")
    ] = False,
    overwrite: Annotated[bool, _flag("--overwrite", "Replace OUT and start again.")] = False,
    no_cache: Annotated[bool, _flag("--no-cache", "Use no replies from other runs.")] = False,
    engine: Annotated[
        Literal["threads", "ray"], _flag("--engine", "Run on threads here, or on Ray Data.")
    ] = "threads",
    workers: Annotated[
        int | None, _flag("--workers", "Ray workers. By default one a node, or one a GPU.", "N")
    ] = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Run one graph over every row of a file. The same command resumes it."""
    from ...batch import run_batch
    from ...graphs.registry import scheme_named

    options = build_options(settings, model=model, store=store, taxonomy=taxonomy)
    known = scheme_named(graph).options.model_fields
    for name in options.keys() - {*known, "model", "example_store"}:
        raise unknown("option", name, known)
    try:
        report = run_batch(
            graph,
            file,
            out,
            text_column=text_column,
            topic=topic,
            thesis=thesis,
            topic_column=topic_column,
            thesis_column=thesis_column,
            concurrency=concurrency,
            max_cost=max_cost,
            dry_run=dry_run,
            overwrite=overwrite,
            cache=not no_cache,
            engine=engine,
            workers=workers,
            progress=True,
            **options,
        )
    except (KeyboardInterrupt, SystemExit) as stop:
        err.print(plain(" ".join(["Stopped.", *getattr(stop, "__notes__", ())])), soft_wrap=True)
        if any(thread.name == "rhetograph-row" for thread in threading.enumerate()):
            # Everything is saved, and Python would wait for the calls that were left behind.
            sys.stderr.flush()
            os._exit(130 if isinstance(stop, KeyboardInterrupt) else 143)
        raise
    if as_json:
        print_json(report)
        return
    table = Table.grid(padding=(0, 2))
    for name, value in (_estimate(report) if dry_run else _summary(report, out)).items():
        if value:
            table.add_row(plain(name, "bold"), plain(value))
    console.out.print(table)
    for warning in report["warnings"]:
        err.print(plain(warning, "yellow"), soft_wrap=True)


def _summary(report: Mapping[str, Any], out: Path | None) -> dict[str, str]:
    counted = {
        key: ", ".join(f"{name} {count:,}" for name, count in report[key].items())
        for key in ("statuses", "labels")
    }
    return {
        "Rows": f"{report['done']:,} of {report['rows']:,}, {report['failed']:,} failed",
        "Statuses": counted["statuses"],
        "Labels": counted["labels"],
        **_usage(report["usage"]),
        "Time": str(timedelta(seconds=round(report["seconds"]))),
        "Output": str(out),
    }


def _estimate(report: Mapping[str, Any]) -> dict[str, str]:
    done = f", of which {report['done']:,} are done" if report["done"] else ""
    return {"Rows": f"{report['rows']:,}{done}", **_usage(report, "about ")}


def _usage(usage: Mapping[str, Any], about: str = "") -> dict[str, str]:
    from ...batch.progress import dollars

    cost = usage["cost_usd"]
    return {
        "Calls": f"{about}{usage['calls']:,}",
        "Tokens": f"{about}{usage['input_tokens']:,} in, {usage['output_tokens']:,} out",
        "Cost": "unknown for this model" if cost is None else f"{about}{dollars(cost)}",
    }
