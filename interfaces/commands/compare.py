"""`rhetograph compare`: paired tests of runs, and schemes ranked across data sets."""

from pathlib import Path
from typing import Annotated

import typer

from ...schemas.home import data_folder
from ..reports.score_sections import comparison_sections, ranking_sections
from ..terminal.console import print_json, print_warnings
from ..terminal.scores import print_sections
from .flags import JsonFlag
from .run_flags import flag


def compare(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN RUN...", help="Folders that `eval` made.")
    ],
    html: Annotated[Path | None, flag("--html", "Where to write the page.", "OUT")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare runs on the rows that they share."""
    from ...evals.datasets.items import digest
    from ...evals.runs.comparison import contests, judge
    from ..reports.score_page import comparison_page, saving

    found = contests(runs)
    comparison = judge(found)
    if html is None:
        data_folder("runs").mkdir(parents=True, exist_ok=True)
        key = digest([str(run.absolute()) for run in runs])
        html = data_folder("runs") / f"comparison-{key[:8]}.html"
    with saving(html, comparison_page(comparison, found)):
        if as_json:
            print_json(comparison)
        else:
            for dataset in comparison["datasets"]:
                print_sections(comparison_sections(dataset))
            print_sections(ranking_sections(comparison))
            print_warnings(comparison["warnings"])
