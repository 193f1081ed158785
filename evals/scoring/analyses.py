"""The papers' own analyses. Each is a table, left out where a run has nothing for it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from statistics import fmean

from ..datasets.items import unknown_column
from .answers import Answer, Table
from .metrics import POSITIVE, STRATEGY_IDS, grouped, score_row

_INITIALS = {"against": "A", "for": "F", "no_argument": "N"}
# The patterns paper names these five in section 5.3 as lacking a structure of their own.
_UNSTRUCTURED = {
    "appeal_to_emotion",
    "red_herring",
    "straw_man",
    "intentional_fallacy",
    "equivocation",
}


def by_group(
    answers: Sequence[Answer], names: Sequence[str], heading: str, key: Callable[[Answer], str]
) -> Table:
    """The scores of each group of rows."""
    groups = sorted(grouped(answers, key).items())
    return [{heading: value} | score_row(members, names) for value, members in groups]


def by_column(answers: Sequence[Answer], names: Sequence[str], column: str) -> Table:
    """The scores for each value of one of the data's columns."""
    if not any(column in answer.item.columns for answer in answers):
        raise unknown_column(column, (answer.item.columns for answer in answers))
    return by_group(answers, names, "group", lambda a: a.item.columns.get(column) or "(blank)")


def persuasion_found(answer: Answer) -> str:
    """Whether the first stage of PCoT found any strategy in the row."""
    found = answer.result.get("strategies")
    if answer.strategies:
        return "with persuasion"
    return "without" if found and all(s["present"] is False for s in found) else "not known"


def by_persuasion(answers: Sequence[Answer], names: Sequence[str]) -> Table:
    """Disinformation scores on the texts where persuasion was found, and where it wasn't."""
    if not any(answer.result.get("strategies") for answer in answers):
        return []
    return by_group(answers, names, "group", persuasion_found)


def strategy_correlation(answers: Sequence[Answer]) -> Table:
    """Matthews correlation of each strategy with disinformation, as labelled and as predicted."""
    table: Table = []
    for strategy in ("any", *STRATEGY_IDS):
        known = [(a, mark) for a in answers if (mark := _present(a, strategy)) is not None]
        gold = [(mark, a.gold == POSITIVE) for a, mark in known]
        given = [(mark, a.predicted == POSITIVE) for a, mark in known if a.predicted]
        if known:
            row = {"strategy": strategy, "n": len(known), "found": fmean(m for _, m in known)}
            table.append(row | {"mcc_gold": _mcc(gold), "mcc_predicted": _mcc(given)})
    return table


def stance_errors(answers: Sequence[Answer]) -> Table:
    """Each kind of wrong label, by the initials of the gold and the given one, and its share."""
    kinds = Counter((a.gold, a.predicted) for a in answers if a.predicted and not a.right)
    return [
        {
            "type": _INITIALS[gold] + _INITIALS[given],
            "gold": gold,
            "predicted": given,
            "n": count,
            "share": count / kinds.total(),
        }
        for (gold, given), count in sorted(kinds.items())
    ]


def top_k(answers: Sequence[Answer]) -> Table:
    """How often a gold label is among the first k of the ranking, beside the k commonest."""
    depth = max(len(answer.result.get("ranking") or ()) for answer in answers)
    ranked = [(a.result.get("ranking") or [a.predicted]) if a.predicted else [] for a in answers]
    commonest = [label for label, _ in Counter(a.item.labels[0] for a in answers).most_common()]

    def hit_rate(rankings: Sequence[Sequence[str | None]], k: int) -> float:
        pairs = zip(answers, rankings, strict=True)
        return fmean(any(x in a.item.labels for x in ranking[:k]) for a, ranking in pairs)

    return [
        {
            "k": k,
            "accuracy": hit_rate(ranked, k),
            "accuracy_baseline": hit_rate([commonest] * len(answers), k),
        }
        for k in range(1, min(depth, 5) + 1)
    ]


def by_structure(answers: Sequence[Answer]) -> Table:
    """Accuracy on LOGIC's classes that have a logical form, and on those that hang on meaning."""

    def group(answer: Answer) -> str:
        return "unstructured" if answer.item.labels[0] in _UNSTRUCTURED else "structured"

    return by_group(answers, ["accuracy"], "classes", group)


def by_shared_labels(
    answers: Sequence[Answer], names: Sequence[str], shared: Collection[str]
) -> Table:
    """Transfer: the scores on the labels that the store knows, and on the others."""

    def group(answer: Answer) -> str:
        return "shared" if any(x in shared for x in answer.item.labels) else "not in the store"

    return by_group(answers, names, "labels", group)


def _present(answer: Answer, strategy: str) -> bool | None:
    if strategy == "any":
        return {"with persuasion": True, "without": False}.get(persuasion_found(answer))
    found = answer.result.get("strategies") or ()
    return next((entry["present"] for entry in found if entry["strategy"] == strategy), None)


def _mcc(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """None where either side never varies: scikit-learn would say 0, which reads as a finding."""
    from sklearn.metrics import matthews_corrcoef

    sides = list(zip(*pairs, strict=True))
    if not sides or any(len(set(side)) < 2 for side in sides):
        return None
    return float(matthews_corrcoef(*sides))
