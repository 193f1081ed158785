"""Comparing runs on the rows that they share."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from ...schemas.errors import InputError
from ..datasets.catalogue import SOURCES
from ..scoring import analyses, metrics
from ..scoring.answers import Answer, Table
from ..scoring.bootstrap import difference_interval, interval
from ..scoring.spending import spending
from .reading import FORMAT, Evaluation, read_evaluation

Row = tuple[str, tuple[str, ...]]
"""A row is shared when both its inputs and its gold labels are."""


@dataclass
class Contest:
    """The runs on one data set, by name, and the rows that all of them have."""

    first: Evaluation
    runs: dict[str, Evaluation]
    rows: set[Row]

    def answers(self, name: str) -> list[Answer]:
        """One run's answers on the shared rows."""
        return [a for a in self.runs[name].answers if (a.item.id, a.item.labels) in self.rows]


def compare(*runs: str | os.PathLike[str] | Mapping[str, Any]) -> dict[str, Any]:
    """Paired tests of runs, given as folders or as what `evaluate` returned.

    `datasets` holds each run's scores on the shared rows and, for each pair, the difference with
    its interval and McNemar's p. `ranking` orders the schemes by their mean rank. A run that shares
    no rows with another is an `InputError`.
    """
    return judge(contests([run["out"] if isinstance(run, Mapping) else run for run in runs]))


def judge(found: Sequence[Contest]) -> dict[str, Any]:
    """The comparison of runs that are already sorted by their data."""
    datasets = [_judged(contest) for contest in found]
    warnings = [
        f"{name} has {total} rows of {contest.first.setup.dataset}, of which the "
        f"{len(contest.rows)} shared ones are scored."
        for contest in found
        for name, run in contest.runs.items()
        if (total := metrics.item_count(run.answers)) > len(contest.rows)
    ]
    warnings += dict.fromkeys(n for c in found for run in c.runs.values() for n in run.setup.notes)
    ranking = _ranking(datasets)
    if unranked := {name for c in found for name in c.runs} - {row["scheme"] for row in ranking}:
        warnings.append(f"Not run on every data set, so not ranked: {'; '.join(sorted(unranked))}.")
    return {"format": FORMAT, "datasets": datasets, "ranking": ranking, "warnings": warnings}


def contests(folders: Sequence[str | os.PathLike[str]]) -> list[Contest]:
    """The runs in these folders, sorted by the data that they ran on."""
    if len(folders) < 2:
        raise InputError("A comparison needs at least two runs. Give the folder of each.")
    runs = [read_evaluation(folder) for folder in folders]
    several_models = len({run.model for run in runs} - {None}) > 1
    found: list[Contest] = []
    for run in runs:
        rows = {(answer.item.id, answer.item.labels) for answer in run.answers}
        contest = next((c for c in found if c.rows & rows and _same_data(c.first, run)), None)
        if contest is None:
            found.append(contest := Contest(run, {}, rows))
        name = run.setup.scheme + (f" on {run.model}" if several_models and run.model else "")
        twins = sum(other.split(" #")[0] == name for other in contest.runs)
        contest.runs[f"{name} #{twins + 1}" if twins else name] = run
        contest.rows &= rows
    if lone := next((contest.first for contest in found if len(contest.runs) < 2), None):
        raise InputError(
            f"The run in {lone.folder} ({lone.setup.dataset}, {lone.setup.split}) shares no rows "
            "with the others. Compare runs of the same data set, split and seed."
        )
    return found


def mcnemar(first: Sequence[Answer], second: Sequence[Answer]) -> dict[str, Any]:
    """The exact test. With repeats, a row goes to the run that got it right more often."""
    from scipy.stats import binomtest

    one, other = _rightness(first), _rightness(second)
    wins, losses = sum(one[id] > other[id] for id in one), sum(one[id] < other[id] for id in one)
    p = float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
    return {"only_first_right": wins, "only_second_right": losses, "p": p}


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, corrected for there being several."""
    adjusted, highest = list(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[at]))
    return adjusted


def _same_data(one: Evaluation, other: Evaluation) -> bool:
    # Two benchmarks may hold one text by chance. A user's file may have been renamed.
    names = {one.setup.dataset, other.setup.dataset}
    return len(names) == 1 or not names <= SOURCES.keys()


def _rightness(answers: Sequence[Answer]) -> dict[str, float]:
    rows = metrics.grouped(answers, lambda answer: answer.item.id)
    return {id: fmean(answer.right for answer in repeats) for id, repeats in rows.items()}


def _judged(contest: Contest) -> dict[str, Any]:
    setup = contest.first.setup
    answers = {name: contest.answers(name) for name in contest.runs}
    everyone = [answer for rows in answers.values() for answer in rows]
    names = metrics.measures(everyone, setup.task)
    scores = {name: metrics.scores(rows, names) for name, rows in answers.items()}
    order = sorted(answers, key=lambda name: -scores[name][names[0]])
    pairs: list[dict[str, Any]] = [
        {
            "first": one,
            "second": other,
            "differences": {n: scores[one][n] - scores[other][n] for n in names},
            "intervals": {n: difference_interval(answers[one], answers[other], n) for n in names},
            **mcnemar(answers[one], answers[other]),
        }
        for one, other in combinations(order, 2)
    ]
    corrected = holm([pair["p"] for pair in pairs])
    return {
        **setup.model_dump(include={"dataset", "split", "task"}),
        "n": len(contest.rows),
        "measures": list(names),
        "baselines": metrics.baselines(answers[order[0]], names),
        "runs": [
            {
                "scheme": name,
                "model": contest.runs[name].model,
                **scores[name],
                "intervals": {n: interval(answers[name], n) for n in names},
                "failed": sum(a.failed for a in answers[name]),
                "without_near_duplicates": metrics.without_near_duplicates(
                    answers[name], names, everyone
                ),
                "usage": spending(answers[name]),
            }
            for name in order
        ],
        "pairs": [pair | {"p_holm": p} for pair, p in zip(pairs, corrected, strict=True)],
        "with_persuasion": _by_persuasion(answers) if setup.task == "disinformation" else [],
    }


def _by_persuasion(answers: Mapping[str, Sequence[Answer]]) -> Table:
    """Every run's score, on the rows as the first run that looked for persuasion divides them."""
    looked = (rows for rows in answers.values() if any(a.result.get("strategies") for a in rows))
    groups = {answer.item.id: analyses.persuasion_found(answer) for answer in next(looked, ())}
    return [
        {"scheme": name} | row
        for name, rows in (answers if groups else {}).items()
        for row in analyses.by_group(rows, ["positive_f1"], "group", lambda a: groups[a.item.id])
    ]


def _ranking(datasets: Sequence[Mapping[str, Any]]) -> Table:
    from scipy.stats import rankdata

    entries = Counter(run["scheme"] for dataset in datasets for run in dataset["runs"])
    schemes = [scheme for scheme, count in entries.items() if count == len(datasets)]
    if not schemes:
        return []
    scores = [{run["scheme"]: run[d["measures"][0]] for run in d["runs"]} for d in datasets]
    ranks = rankdata([[-row[scheme] for scheme in schemes] for row in scores], axis=1).mean(axis=0)
    table: Table = [
        {"scheme": s, "mean_rank": float(rank), "mean_score": fmean(row[s] for row in scores)}
        for s, rank in zip(schemes, ranks, strict=True)
    ]
    return sorted(table, key=lambda row: (row["mean_rank"], -row["mean_score"]))
