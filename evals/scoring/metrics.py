"""The scores of a set of answers, and of the best constant answer beside them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from statistics import fmean, stdev
from typing import Any, TypeVar

from ...schemas.persuasion import STRATEGIES
from ..datasets import Task
from .answers import Answer, Table

POSITIVE = "disinformation"
STRATEGY_IDS = tuple(strategy.id for strategy in STRATEGIES)
NO_ANSWER = "(no answer)"

Key = TypeVar("Key", bound=Hashable)


def grouped(answers: Iterable[Answer], key: Callable[[Answer], Key]) -> dict[Key, list[Answer]]:
    """The answers by `key`, in their order."""
    groups: dict[Key, list[Answer]] = defaultdict(list)
    for answer in answers:
        groups[key(answer)].append(answer)
    return dict(groups)


def item_count(answers: Iterable[Answer]) -> int:
    """How many rows were answered, however often each was."""
    return len({answer.item.id for answer in answers})


def measures(answers: Sequence[Answer], task: Task) -> tuple[str, ...]:
    """The names of the task's scores. The first is the one that its paper ranks by."""
    if task == "disinformation":
        return ("positive_f1", "accuracy", "macro_f1", "weighted_f1")
    if task == "label_sets":
        return ("micro_f1", "accuracy")
    if task == "persuasion" and all(answer.item.strategies is not None for answer in answers):
        return ("micro_f1", "accuracy", "macro_f1")
    return ("macro_f1", "accuracy") if task in ("fallacy", "labels") else ("accuracy", "macro_f1")


def scores(answers: Sequence[Answer], names: Sequence[str]) -> dict[str, float]:
    """Each score, as the mean over the repeats."""
    return {name: fmean(values) for name, values in _by_repeat(answers, names).items()}


def deviations(answers: Sequence[Answer], names: Sequence[str]) -> dict[str, float] | None:
    """Each score's sample standard deviation over the repeats. None for a single repeat."""
    found = _by_repeat(answers, names)
    return {n: stdev(v) for n, v in found.items()} if len(found[names[0]]) > 1 else None


def baselines(answers: Sequence[Answer], names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """For each score, the constant answer that does best on these very rows, and what it gets."""
    items = list({answer.item.id: answer.item for answer in answers}.values())
    labels = sorted({label for item in items for label in item.labels})
    used = Counter(strategy for item in items for strategy in item.strategies or ())
    commonest = sorted(_marked(answers), key=lambda strategy: -used[strategy])
    best: dict[str, dict[str, Any]] = {}
    for name in names:
        constants: dict[str, dict[str, Any]] = {label: {"label": label} for label in labels}
        if name == "micro_f1":
            firsts = (commonest[: k + 1] for k in range(len(commonest)))
            constants = {", ".join(first): _finding(first) for first in firsts}
        tried = {
            words: _score([Answer(item, {"status": "ok", **result}) for item in items], name)
            for words, result in constants.items()
        }
        answer = max(tried, key=tried.__getitem__)
        best[name] = {"score": tried[answer], "answer": answer}
    return best


def score_row(answers: Sequence[Answer], names: Sequence[str]) -> dict[str, Any]:
    """A line of a table: the number of rows, then each score followed by its baseline."""
    row: dict[str, Any] = {"n": item_count(answers)}
    constant = baselines(answers, names)
    for name, score in scores(answers, names).items():
        row |= {name: score, f"{name}_baseline": constant[name]["score"]}
    return row


def without_near_duplicates(
    answers: Sequence[Answer], names: Sequence[str], flagged: Sequence[Answer] | None = None
) -> dict[str, Any] | None:
    """The scores on rows that had no near-copy in store or training, as `flagged` or they say."""
    flagged = flagged or answers
    if all(answer.near_duplicate is None for answer in flagged):
        return None
    copied = {answer.item.id for answer in flagged if answer.near_duplicate}
    fresh = [answer for answer in answers if answer.item.id not in copied]
    return score_row(fresh, names) if fresh else {"n": 0}


def per_class(answers: Sequence[Answer]) -> Table:
    """Precision, recall and F1 of each label that is gold or was given, over all repeats."""
    gold, given = _labels(answers)
    labels = sorted({*gold, *given} - {NO_ANSWER})
    return _class_table("label", labels, gold, given, labels)


def per_strategy(answers: Sequence[Answer], heading: str = "strategy") -> Table:
    """Precision, recall and F1 of each persuasion strategy or label of a set, over all repeats."""
    columns = (zip(*rows, strict=True) for rows in strategy_marks(answers))
    return [
        _class_table(heading, [name], gold, given, [True])[0]
        for name, gold, given in zip(_marked(answers), *columns, strict=True)
    ]


def confusion(answers: Sequence[Answer]) -> dict[str, Any]:
    """`counts[i][j]` answers had the label `gold[i]` and were given `predicted[j]`."""
    gold, given = _labels(answers)
    rows, counts = sorted(set(gold)), Counter(zip(gold, given, strict=True))
    columns = rows + sorted(set(given) - set(rows), key=lambda x: (x == NO_ANSWER, x))
    table = [[counts[row, column] for column in columns] for row in rows]
    return {"gold": rows, "predicted": columns, "counts": table}


def strategy_marks(answers: Sequence[Answer]) -> tuple[list[list[bool]], list[list[bool]]]:
    """Gold and found strategies, a mark for each in a row. A row that isn't `ok` found none."""
    marked = _marked(answers)
    gold = [[s in (a.item.strategies or ()) for s in marked] for a in answers]
    return gold, [[a.status == "ok" and s in a.strategies for s in marked] for a in answers]


def _marked(answers: Sequence[Answer]) -> Sequence[str]:
    """The six strategies, or else the labels of the sets that are gold or were given."""
    met = {x for answer in answers for x in (*(answer.item.strategies or ()), *answer.strategies)}
    return STRATEGY_IDS if met.issubset(STRATEGY_IDS) else sorted(met)


def _by_repeat(answers: Sequence[Answer], names: Sequence[str]) -> dict[str, list[float]]:
    repeats = grouped(answers, lambda answer: answer.repeat).values()
    return {name: [_score(repeat, name) for repeat in repeats] for name in names}


def _score(answers: Sequence[Answer], name: str) -> float:
    if name == "accuracy":
        return fmean(answer.right for answer in answers)
    from sklearn.metrics import f1_score

    # sklearn's own annotations allow only its default here.
    undefined: Any = 0
    if name == "micro_f1":
        marks = (list(chain.from_iterable(rows)) for rows in strategy_marks(answers))
        return float(f1_score(*marks, zero_division=undefined))
    gold, given = _labels(answers)
    classes = [POSITIVE] if name == "positive_f1" else sorted(set(gold))
    average = "weighted" if name == "weighted_f1" else "macro"
    return float(f1_score(gold, given, labels=classes, average=average, zero_division=undefined))


def _labels(answers: Sequence[Answer]) -> tuple[list[str], list[str]]:
    return [a.gold for a in answers], [a.predicted or NO_ANSWER for a in answers]


def _finding(strategies: Sequence[str]) -> dict[str, Any]:
    return {"strategies": [{"strategy": strategy, "present": True} for strategy in strategies]}


def _class_table(kind: str, names: Sequence[str], gold: Any, given: Any, labels: Any) -> Table:
    from sklearn.metrics import precision_recall_fscore_support

    measure: Any = precision_recall_fscore_support
    columns = measure(gold, given, labels=labels, zero_division=0)
    return [
        {kind: name, "n": int(n), "precision": float(p), "recall": float(r), "f1": float(f1)}
        for name, p, r, f1, n in zip(names, *columns, strict=True)
    ]
