"""Everything that is measured of one run. It holds no texts, so it can be shared and committed."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..runs.adapters import ADAPTERS
from ..runs.reading import FORMAT, Evaluation, read_evaluation
from . import analyses, metrics, reliability
from .answers import Answer, Table
from .bootstrap import interval
from .spending import spending
from .votes import prompt_ablation

_STATUSES = ("ok", "abstained", "unparsed", "refused", "truncated", "error")
_FEW_ROWS = 100


def rescore(folder: str | os.PathLike[str], by: Sequence[str] = ()) -> dict[str, Any]:
    """The summary of the run in `folder`, also saved there, with the folder under `out`."""
    run = read_evaluation(folder)
    summary = summarize(run, by)
    save_json(run.folder / "summary.json", summary)
    return summary | {"out": str(run.folder)}


def save_json(path: Path, value: dict[str, Any]) -> None:
    """Write a summary so that a reader never sees half of it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    draft.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="ascii")
    draft.replace(path)


def summarize(run: Evaluation, by: Sequence[str] = ()) -> dict[str, Any]:
    """The run's settings, scores, analyses and warnings. `by` adds scores by those columns."""
    answers, setup = run.answers, run.setup
    names = metrics.measures(answers, setup.task)
    statuses = dict.fromkeys(_STATUSES, 0) | Counter(answer.status for answer in answers)
    usage = spending(answers) | {"wall_seconds": run.spent.get("seconds")}
    sets = setup.task == "label_sets"
    return {
        "format": FORMAT,
        "version": version("rhetograph"),
        "graph": run.graph,
        "model": run.model,
        **setup.model_dump(include={"scheme", "dataset", "split", "task", "taxonomy", "seed"}),
        "options": {k: v for k, v in run.options.items() if not isinstance(v, dict)},
        "repeats": setup.repeats,
        "examples": setup.examples,
        "n": metrics.item_count(answers),
        "measures": list(names),
        **metrics.scores(answers, names),
        "failed": sum(answer.failed for answer in answers),
        "statuses": statuses,
        "intervals": {name: interval(answers, name) for name in names},
        "deviations": metrics.deviations(answers, names),
        "baselines": metrics.baselines(answers, names),
        "without_near_duplicates": metrics.without_near_duplicates(answers, names),
        "per_class": metrics.per_strategy(answers, "label") if sets else metrics.per_class(answers),
        "confusion": None if sets else metrics.confusion(answers),
        "calibration": reliability.calibration(answers),
        "coverage": reliability.coverage(answers),
        "false_alarms": reliability.false_alarms(answers),
        "usage": usage,
        "analyses": {name: table for name, table in _analyses(run, names, by).items() if table},
        "warnings": [
            *filter(None, [nothing_to_score(answers)]),
            *setup.notes,
            *_warnings(answers, usage),
        ],
    }


def nothing_to_score(answers: Sequence[Answer]) -> str | None:
    """What to say of a run in which every row failed. Its zeros measure no skill."""
    if not all(answer.failed for answer in answers):
        return None
    counts = Counter(answer.status for answer in answers).most_common()
    how = ", ".join(f"{count:,} {status}" for status, count in counts)
    return f"Every row failed ({how}), so there is nothing to score."


def _analyses(run: Evaluation, names: Sequence[str], by: Sequence[str]) -> dict[str, Table]:
    answers, setup = run.answers, run.setup
    shown = names[:2]
    tables = {f"by_{c}": analyses.by_column(answers, shown, c) for c in (*setup.groups, *by)}
    if setup.task == "fallacy":
        tables["top_k"] = analyses.top_k(answers)
        if setup.taxonomy == "logic":
            tables["structure"] = analyses.by_structure(answers)
        known = setup.store_labels
        if known and any(answer.item.labels[0] not in known for answer in answers):
            tables["transfer"] = analyses.by_shared_labels(answers, shown, known)
    elif setup.task == "stance":
        tables["error_types"] = analyses.stance_errors(answers)
        tables["prompts"] = prompt_ablation(answers, run.options.get("rule", "majority"))
    elif setup.task == "disinformation":
        tables["with_persuasion"] = analyses.by_persuasion(answers, shown)
        tables["strategy_correlation"] = analyses.strategy_correlation(answers)
    elif setup.task == "persuasion" and "micro_f1" in names:
        tables["per_strategy"] = metrics.per_strategy(answers)
    if run.graph in ADAPTERS:
        tables |= ADAPTERS[run.graph].analyses(answers, setup.task)
    return tables


def _warnings(answers: Sequence[Answer], usage: dict[str, Any]) -> list[str]:
    warnings: list[str] = []
    if (rows := metrics.item_count(answers)) < _FEW_ROWS:
        warnings.append(f"With only {rows} rows the scores are rough, and so are their intervals.")
    if partly := usage["partly_cached_rows"]:
        warnings.append(
            f"{partly} rows had some of their replies from a cache, so the usage of a row is a "
            "lower bound."
        )
    texts: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        for warning in answer.result.get("warnings") or ():
            texts[warning].add(answer.item.text)
    # A warning that only one text got may quote that text.
    shared = sorted((w for w in texts if len(texts[w]) > 1), key=lambda w: -len(texts[w]))
    return warnings + [f"On {len(texts[w])} texts: {w}" for w in shared[:10]]
