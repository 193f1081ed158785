"""Summaries of runs, comparisons and suites laid out as tables, for a terminal or a page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...schemas.taxonomy import name_key

Summary = Mapping[str, Any]

_WORDS = {
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "weighted_f1": "weighted F1",
    "positive_f1": "positive F1",
    "f1": "F1",
    "mcc_gold": "MCC with the gold label",
    "mcc_predicted": "MCC with the prediction",
}
_TITLES = {
    "without_near_duplicates": "Rows with no near-duplicate in the store or the training rows",
    "top_k": "Top-k accuracy",
    "structure": "Classes with and without a logical form",
    "transfer": "Transfer from the store",
    "prompts": "Prompts alone, and the vote with one left out",
    "with_persuasion": "With and without persuasion",
}


class Section(NamedTuple):
    """A titled table of plain text. The first `text_columns` are words, the others figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int


def run_heading(summary: Summary) -> tuple[str, str]:
    """What was run, and on what."""
    repeats = f" × {summary['repeats']} repeats" if summary["repeats"] > 1 else ""
    facts = [f"{summary['split']} split, {summary['n']:,} rows{repeats}", summary["model"]]
    facts.append(summary["examples"] and f"store: {summary['examples']}")
    return f"{summary['scheme']} on {summary['dataset']}", " · ".join(filter(None, facts))


def run_facts(summary: Summary) -> Iterator[tuple[str, str]]:
    """The measurements that take one line each."""
    yield "Statuses", ", ".join(f"{n:,} {s}" for s, n in summary["statuses"].items() if n)
    if alarms := summary["false_alarms"]:
        silent = f"; {alarms['unanswered']:,} of them got no answer" if alarms["unanswered"] else ""
        yield "False alarms", f"{alarms['rate']:.1%} of {alarms['n']:,} sound rows{silent}"
    if fit := summary["calibration"]:
        sources = ", ".join(fit["sources"])
        yield "Calibration error", f"{fit['error']:.3f} over {fit['n']:,} confidences ({sources})"
    usage = summary["usage"]
    if row := usage["per_row"]:
        tokens = f"{row['input_tokens']:,.0f} tokens in, {row['output_tokens']:,.0f} out"
        cost = "cost unknown" if row["cost_usd"] is None else f"${row['cost_usd']:.3g}"
        yield (
            "A row",
            f"{row['calls']:.1f} calls, {tokens}, {row['seconds']:.2f} s in calls, {cost}",
        )
    if usage["wall_seconds"] is not None:
        yield "Whole run", f"{usage['wall_seconds']:,.1f} s on the clock; calls overlap"
    left_out = ", which the usage of a row leaves out" if usage["cached_rows"] else ""
    yield "Reply cache", f"answered {usage['cached_rows']:,} rows{left_out}"


def run_sections(summary: Summary) -> list[Section]:
    """A run's scores, then its other tables."""
    scores: list[dict[str, Any]] = []
    for name in summary["measures"]:
        baseline = summary["baselines"][name]
        row = {"measure": words(name), "score": summary[name]}
        row["95% interval"] = _range(summary["intervals"][name])
        if summary["deviations"]:
            row["deviation"] = summary["deviations"][name]
        scores.append(row | {"baseline": baseline["score"], "by always saying": baseline["answer"]})
    fresh = summary["without_near_duplicates"]
    tables = {"scores": scores, "without_near_duplicates": [fresh] if fresh else []}
    tables |= {"per_class": summary["per_class"], **summary["analyses"]}
    # Of thresholds that keep the same rows, the highest says it all.
    steps = {row["coverage"]: row for row in summary["coverage"]}
    tables["accuracy_against_coverage"] = list(steps.values())
    return [_section(_title(name), table) for name, table in tables.items() if table]


def comparison_sections(dataset: Summary) -> list[Section]:
    """The runs on one data set, numbered from the best, and the tests of their pairs."""
    main = dataset["measures"][0]
    marks = {run["scheme"]: str(place) for place, run in enumerate(dataset["runs"], 1)}
    runs = [
        {"run": marks[run["scheme"]], "scheme": run["scheme"], main: run[main]}
        | {"95% interval": _range(run["intervals"][main])}
        | {name: run[name] for name in dataset["measures"][1:2]}
        | {"failed": run["failed"], "calls a row": (run["usage"]["per_row"] or {}).get("calls")}
        for run in dataset["runs"]
    ]
    constant = {name: baseline["score"] for name, baseline in dataset["baselines"].items()}
    runs.append(dict.fromkeys(runs[0], "") | {"scheme": "best constant answer"} | constant)
    pairs = [
        {
            "runs": f"{marks[pair['first']]} against {marks[pair['second']]}",
            f"difference in {words(main)}": pair["differences"][main],
            "95% interval": _range(pair["intervals"][main]),
            "right alone": f"{pair['only_first_right']} to {pair['only_second_right']}",
            "McNemar p": f"{pair['p']:.3g}",
        }
        | ({"Holm p": f"{pair['p_holm']:.3g}"} if len(dataset["pairs"]) > 1 else {})
        for pair in dataset["pairs"]
    ]
    tables = {
        f"{dataset['dataset']}: {dataset['n']:,} shared rows": runs,
        "Paired tests": pairs,
        _title("without_near_duplicates"): _fresh(dataset["runs"]),
        _title("with_persuasion"): dataset["with_persuasion"],
    }
    return [_section(title, table) for title, table in tables.items() if table]


def ranking_sections(comparison: Summary) -> list[Section]:
    """The schemes' order, where there is more than one data set to rank across."""
    across = len(comparison["datasets"]) > 1 and comparison["ranking"]
    return [_section("Across the data sets", comparison["ranking"])] if across else []


def suite_sections(suite: Summary) -> list[Section]:
    """For each data set or pool, our figures beside the published ones."""
    tables: dict[str, list[dict[str, Any]]] = {}
    for cell in suite["results"]:
        tables.setdefault(f"{cell['data']}: {cell['n']:,} rows", []).append(
            {
                "scheme": cell["scheme"],
                cell["measure"]: cell["score"],
                "95% interval": _range(cell["interval"]),
                "baseline": cell["baseline"],
                "failed": cell["failed"],
                "published": _published(cell["published"], suite["model"] or ""),
            }
        )
    for data in dict.fromkeys(cell["data"] for cell in suite["results"]):
        cells = [cell for cell in suite["results"] if cell["data"] == data]
        tables[f"{data}: {_title('without_near_duplicates').lower()}"] = _fresh(cells)
    return [_section(title, table) for title, table in tables.items() if table]


def words(key: str) -> str:
    """A key of a summary as a heading."""
    return "baseline" if key.endswith("_baseline") else _WORDS.get(key, key.replace("_", " "))


def _fresh(runs: Sequence[Summary]) -> list[dict[str, Any]]:
    scored = ((run["scheme"], run["without_near_duplicates"]) for run in runs)
    return [{"scheme": scheme} | row for scheme, row in scored if row]


def _title(name: str) -> str:
    return _TITLES.get(name) or name[0].upper() + name[1:].replace("_", " ")


def _section(title: str, table: Sequence[Mapping[str, Any]]) -> Section:
    keys = list(table[0])
    worded = next((at for at, key in enumerate(keys) if not isinstance(table[0][key], str)), 1)
    rows = [[_cell(row.get(key)) for key in keys] for row in table]
    return Section(title, [words(key) for key in keys], rows, worded)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _range(ends: Sequence[float] | None) -> str | None:
    return f"{ends[0]:.3f} to {ends[1]:.3f}" if ends else None


def _published(figures: Mapping[str, float], model: str) -> str | None:
    """The figure of the same model if there is one, else the highest and the lowest."""
    order = sorted(figures, key=lambda name: -figures[name])
    same = [name for name in order if name_key(model).endswith(name_key(name))]
    shown = same or dict.fromkeys(order[:1] + order[-1:])
    return ", ".join(f"{name} {figures[name]:.3f}" for name in shown) or None
