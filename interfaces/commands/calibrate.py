"""`rhetograph store calibrate`: weigh a store against a model on labelled rows."""

from typing import Annotated, Any

import typer

from ...schemas.errors import InputError
from ..reports.score_sections import Section
from ..terminal.console import out, plain, print_json, print_warnings, showing_progress
from ..terminal.result import usage_line
from ..terminal.scores import print_sections
from .flags import JsonFlag, ModelFlag, SetFlag, TaxonomyFlag, build_options
from .store import NameArgument

_NOT_OPTIONS = {
    "store",
    "source",
    "store_only",
    "split",
    "limit",
    "seed",
    "text_column",
    "label_column",
}


def calibrate(
    name: NameArgument,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE|DATASET]",
            help="Labelled rows. By default the store's own examples, each held out in turn.",
        ),
    ] = None,
    model: ModelFlag = None,
    store_only: Annotated[
        bool, typer.Option("--store-only", help="Calibrate fallacy_store, and ask no model.")
    ] = False,
    taxonomy: TaxonomyFlag = None,
    split: Annotated[str | None, typer.Option(help="The split to use. By default dev.")] = None,
    limit: Annotated[int, typer.Option(help="The most rows, each a model call.")] = 300,
    seed: Annotated[int, typer.Option(help="Fixes which rows are taken.")] = 0,
    text_column: Annotated[str | None, typer.Option(help="The column of the texts.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the confidence of fallacy_store and fallacy_fused. The same command resumes it."""
    from ...training import calibrate as fit

    options = build_options(settings, model=model, taxonomy=taxonomy)
    for reserved in options.keys() & _NOT_OPTIONS:
        raise InputError(
            f"{reserved} isn't set with --set here. See rhetograph store calibrate --help."
        )
    with showing_progress():
        summary = fit(
            name,
            source,
            store_only=store_only,
            split=split,
            limit=limit,
            seed=seed,
            text_column=text_column,
            label_column=label_column,
            **options,
        )
    if as_json:
        return print_json(summary)
    title = f"{name}, taxonomy {summary['taxonomy']}, on rows of {summary['source']}"
    header = ["answers of", "rows", "accuracy", "calibration error"]
    rows = [row for each in summary["fits"] for row in _rows(each)]
    print_sections([Section(title, header, rows, 1)])
    out.print(plain("\nThe calibrated scores are cross-validated."))
    if not store_only:
        out.print(plain(usage_line(summary["usage"])), soft_wrap=True)
    return print_warnings(summary["warnings"])


def _rows(fit: dict[str, Any]) -> list[list[str]]:
    names = {
        "uncalibrated": f"{fit['model'] or 'the store'} alone",
        "calibrated": f"{'fallacy_fused' if fit['model'] else 'fallacy_store'}, calibrated",
    }
    rows: list[list[str]] = []
    for key, name in names.items():
        accuracy, error = fit[key]["accuracy"], fit[key]["calibration_error"]
        rows.append(
            [name, str(fit["rows"]), f"{accuracy:.1%}", "" if error is None else f"{error:.3f}"]
        )
    return rows
