"""`rhetograph batch`: one graph over every row of a file."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..terminal import console
from ..terminal.console import named_rows, plain, print_json, print_warnings
from ..terminal.interrupts import stopping_cleanly
from .flags import (
    EncodingFlag,
    EvidenceFlag,
    GraphArgument,
    JsonFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
)
from .run_flags import (
    ConcurrencyFlag,
    MaxCostFlag,
    NoCacheFlag,
    OverwriteFlag,
    TextColumnFlag,
    ThesisFlag,
    TopicFlag,
    flag,
    runner_keywords,
)


def batch(
    graph: GraphArgument,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, JSONL, JSON, xlsx, Parquet, or .txt with an item a line.",
        ),
    ],
    out: Annotated[
        Path | None, flag("--out", "The .jsonl, .csv or .xlsx file to write.", "OUT")
    ] = None,
    slim: Annotated[
        bool, flag("--slim", "Add only the label, status and probabilities, as .xlsx always does.")
    ] = False,
    text_column: TextColumnFlag = None,
    topic: TopicFlag = None,
    thesis: ThesisFlag = None,
    topic_column: Annotated[
        str | None, flag("--topic-column", "The topics' column, if not 'topic'.", "C")
    ] = None,
    thesis_column: Annotated[
        str | None, flag("--thesis-column", "The theses' column, if not 'thesis'.", "C")
    ] = None,
    concurrency: ConcurrencyFlag = None,
    max_cost: MaxCostFlag = None,
    dry_run: Annotated[
        bool, flag("--dry-run", "Estimate calls, tokens and cost, and ask no model.")
    ] = False,
    overwrite: OverwriteFlag = False,
    retry_failed: Annotated[
        bool, flag("--retry-failed", "Run every row that got no answer again.")
    ] = False,
    no_cache: NoCacheFlag = False,
    engine: Annotated[
        Literal["threads", "ray"], flag("--engine", "Run on threads here, or on Ray Data.")
    ] = "threads",
    workers: Annotated[
        int | None, flag("--workers", "Ray workers. By default one a node, or one a GPU.", "N")
    ] = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    evidence: EvidenceFlag = None,
    settings: SetFlag = None,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Run one graph over every row of a file. The same command resumes it."""
    from ...batch import run_batch

    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    with stopping_cleanly():
        report = run_batch(
            graph,
            file,
            out,
            text_column=text_column,
            encoding=encoding,
            topic=topic,
            thesis=thesis,
            topic_column=topic_column,
            thesis_column=thesis_column,
            concurrency=concurrency,
            max_cost=max_cost,
            dry_run=dry_run,
            overwrite=overwrite,
            retry_failed=retry_failed,
            cache=not no_cache,
            engine=engine,
            workers=workers,
            progress=True,
            slim=slim,
            **runner_keywords(graph, options),
        )
    if as_json:
        print_json(report)
        return
    table = named_rows("bold")
    for name, value in (_estimate(report) if dry_run else _summary(report, out)).items():
        if value:
            table.add_row(plain(name), plain(value))
    console.out.print(table)
    print_warnings(report["warnings"])


def _summary(report: Mapping[str, Any], out: Path | None) -> dict[str, str]:
    counted = {
        key: ", ".join(f"{name} {count:,}" for name, count in report[key].items())
        for key in ("statuses", "labels")
    }
    return {
        "Rows": f"{report['done']:,} of {report['rows']:,}, {report['failed']:,} failed",
        "Column": report["text_column"],
        "Statuses": counted["statuses"],
        "Labels": counted["labels"],
        **_usage(report["usage"]),
        "Time": str(timedelta(seconds=round(report["seconds"]))),
        "Output": str(out),
    }


def _estimate(report: Mapping[str, Any]) -> dict[str, str]:
    done = f", of which {report['done']:,} are done" if report["done"] else ""
    return {
        "Rows": f"{report['rows']:,}{done}",
        "Column": report["text_column"],
        **_usage(report, "about "),
    }


def _usage(usage: Mapping[str, Any], about: str = "") -> dict[str, str]:
    from ...batch.progress import dollars

    cost = usage["cost_usd"]
    return {
        "Calls": f"{about}{usage['calls']:,}",
        "Tokens": f"{about}{usage['input_tokens']:,} in, {usage['output_tokens']:,} out",
        "Cost": "unknown for this model" if cost is None else f"{about}{dollars(cost)}",
    }
