"""`rhetograph eval`: the scores of one graph on labelled rows, or of a paper's whole grid."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...schemas.errors import InputError, RhetographError
from ...schemas.home import data_folder
from ..reports.score_sections import suite_sections
from ..terminal.console import err, plain, print_json, print_warnings, showing_progress
from ..terminal.interrupts import stopping_cleanly
from ..terminal.scores import print_run, print_sections
from .flags import (
    EncodingFlag,
    EvidenceFlag,
    JsonFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
    named_values,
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

_Text = str | None
_Texts = list[str] | None
_CAUSES_SHOWN = 3


def evaluate(
    graph: Annotated[
        _Text, typer.Argument(metavar="GRAPH", help="A graph that `rhetograph schemes` lists.")
    ] = None,
    dataset: Annotated[
        _Text,
        typer.Argument(
            metavar="DATASET", help="One of `rhetograph data list`, or a labelled file."
        ),
    ] = None,
    split: Annotated[_Text, flag("--split", "By default test, or all rows.", "S")] = None,
    limit: Annotated[int | None, flag("--limit", "Score a stratified sample.", "N")] = None,
    seed: Annotated[int, flag("--seed", "Of the sample and few-shot examples (0).", "N")] = 0,
    repeats: Annotated[int | None, flag("--repeats", "Ask afresh N times.", "N")] = None,
    out: Annotated[Path | None, flag("--out", "The folder that keeps the run.", "DIR")] = None,
    by: Annotated[_Texts, flag("--by", "Also score by this column. Repeatable.", "C")] = None,
    where: Annotated[_Texts, flag("--where", "Keep such rows only. Repeatable.", "C=VALUE")] = None,
    labels: Annotated[
        _Text, flag("--labels", "Keep and offer these fallacies only.", "A,B")
    ] = None,
    path: Annotated[Path | None, flag("--path", "Where the benchmark's files are.", "DIR")] = None,
    text_column: TextColumnFlag = None,
    label_column: Annotated[_Text, flag("--label-column", "The gold labels' column.", "C")] = None,
    topic: TopicFlag = None,
    thesis: ThesisFlag = None,
    suite: Annotated[
        _Text, flag("--suite", "Run a paper's grid: pan, patterns, pcot, stance or a file.", "NAME")
    ] = None,
    only: Annotated[
        _Texts, flag("--only", "Narrow a suite to a scheme or data set. Repeatable.", "NAME")
    ] = None,
    learn: Annotated[
        _Texts,
        flag(
            "--learn", "How a suite learns patterns, as in model=NAME. Repeatable.", "OPTION=VALUE"
        ),
    ] = None,
    train: Annotated[
        _Texts,
        flag(
            "--train", "For a suite's trained baselines: base, limit, epochs or rate.", "KEY=VALUE"
        ),
    ] = None,
    rescore: Annotated[Path | None, flag("--rescore", "Score a stored run again.", "DIR")] = None,
    concurrency: ConcurrencyFlag = None,
    max_cost: MaxCostFlag = None,
    overwrite: OverwriteFlag = False,
    no_cache: NoCacheFlag = False,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    evidence: EvidenceFlag = None,
    settings: SetFlag = None,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a graph on labelled rows, or run a paper's suite. The same command resumes it."""
    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    if "seed" in options:
        raise InputError("The few-shot seed follows --seed and the repeat. Give --seed instead.")
    sample: dict[str, Any] = {"split": split, "limit": limit, "seed": seed}
    loading: dict[str, Any] = {"where": _conditions(where), "labels": labels and labels.split(",")}
    loading |= {
        "path": path,
        "encoding": encoding,
        "text_column": text_column,
        "label_column": label_column,
    }
    subject = {name: value for name, value in {"topic": topic, "thesis": thesis}.items() if value}
    running: dict[str, Any] = {"concurrency": concurrency, "overwrite": overwrite}
    running |= {"cache": not no_cache, "progress": True}
    one_run = {"GRAPH": graph, "--store": store, "--taxonomy": taxonomy} | _flags(loading | subject)

    if rescore:
        from ...evals.scoring.summary import rescore as score_again

        others = {"suite": suite, "out": out, "repeats": repeats, "model": model, "set": settings}
        _refuse("--rescore", one_run | _flags(sample | others | {"learn": learn}))
        _report_run(score_again(rescore, by or ()), as_json)
    elif suite:
        _refuse("--suite", one_run | {"--by": by})
        grid = sample | {"only": only or (), "repeats": repeats, "max_cost": max_cost}
        grid["learning"] = named_values(learn, "--learn takes OPTION=VALUE")
        grid["training"] = _training(train)
        _report_suite(_run_suite(suite, out, options, running, grid), as_json)
    elif graph and dataset:
        from ... import evals
        from ...evals.runs.trials import rows_for

        _refuse("a single run", {"--only": only, "--learn": learn, "--train": train})
        running |= runner_keywords(graph, options)
        rows = rows_for(graph, dataset, running["graph_options"], **sample, **loading)
        rows = rows.on_subject(subject) if subject else rows
        running |= {"repeats": 1 if repeats is None else repeats, "max_cost": max_cost}
        with stopping_cleanly():
            ran = evals.evaluate(graph, rows, seed=seed, by=by or (), out=out, **running)
        _report_run(ran, as_json)
    else:
        raise InputError("Give GRAPH and DATASET, or --suite NAME, or --rescore DIR.")


def _training(pairs: _Texts) -> dict[str, Any]:
    usage = "--train takes base=REPO, limit=ROWS, epochs=N or rate=X"
    values = named_values(pairs, usage)
    for key, value in values.items():
        if key in ("limit", "epochs") and str(value).isdecimal():
            values[key] = int(value)
        elif key not in ("base", "rate"):
            raise InputError(f"{usage}, not {key}={value}.")
    return values


def _conditions(where: _Texts) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where takes COLUMN=VALUE, as in kind=cleared, not {condition!r}.")
        conditions.setdefault(column, []).append(value)
    return conditions


def _flags(values: dict[str, Any]) -> dict[str, Any]:
    return {f"--{name.replace('_', '-')}": value for name, value in values.items()}


def _refuse(mode: str, flags: dict[str, Any]) -> None:
    if given := [name for name, value in flags.items() if value]:
        raise InputError(f"{given[0]} doesn't go with {mode}. Leave it out.")


def _run_suite(
    name: str,
    out: Path | None,
    options: dict[str, Any],
    running: dict[str, Any],
    grid: dict[str, Any],
) -> dict[str, Any]:
    from ... import training
    from ...evals.datasets.items import digest
    from ...evals.suites.files import load_suite
    from ...evals.suites.running import SuiteRun
    from ...models.loading import default_model

    suite, model = load_suite(name), options.pop("model", None) or default_model()
    rows = [grid[k] for k in ("split", "limit", "seed", "repeats")]
    key = digest([model, options, rows, *filter(None, [grid["learning"]])])
    key = digest([key, grid["training"]]) if grid["training"] else key

    def train(*arguments: Any, **keywords: Any) -> None:
        with showing_progress():
            print_warnings(training.train(*arguments, **keywords)["warnings"])

    suite_run = SuiteRun(
        suite,
        out=(out or data_folder("runs") / f"{Path(name).stem}-{key[:8]}").expanduser(),
        model=model,
        learn=partial(training.learn, progress=True),
        train=train,
        options=options,
        running=running,
        say=lambda words: err.print(plain(words)),
        **grid,
    )
    with stopping_cleanly():
        return suite_run.run()


def _report_run(summary: dict[str, Any], as_json: bool) -> None:
    from ...evals.runs.reading import read_evaluation
    from ...evals.scoring.summary import nothing_to_score
    from ..reports.score_page import run_page, saving

    answers = read_evaluation(summary["out"]).answers
    with saving(Path(summary["out"]) / "report.html", run_page(summary, answers)):
        causes = list(dict.fromkeys(filter(None, (a.result.get("error") for a in answers))))
        if nothing := nothing_to_score(answers):
            why = f" The first cause: {causes[0]}" if causes else ""
            rows = Path(summary["out"]) / "rows.jsonl"
            raise RhetographError(f"{nothing}{why} Each row's replies are in {rows}.")
        if as_json:
            print_json(summary)
        else:
            print_run(summary)
            print_warnings(summary["warnings"])
        print_warnings(f"A row failed: {cause}" for cause in causes[:_CAUSES_SHOWN])


def _report_suite(summary: dict[str, Any], as_json: bool) -> None:
    from ..reports.score_page import saving, suite_page

    with saving(Path(summary["out"]) / "report.html", suite_page(summary)):
        if summary["all_failed"]:
            raise RhetographError(
                "Every row of the suite failed, so there are no scores. Each row's replies are in "
                f"the rows.jsonl of its run, under {summary['out']}."
            )
        if as_json:
            print_json(summary)
        else:
            print_sections(suite_sections(summary))
            print_warnings(summary["warnings"])
