"""Scoring `check`, whose answer is findings in a text, not one label."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...schemas.taxonomy import NO_FALLACY, load_taxonomy
from ..datasets import Dataset, Span, Task
from .answers import Adapter, Answer, Table

Marks = set[tuple[int, str]]
"""Characters of a text by their offset, each with a label that it was given."""


def _prepare(dataset: Dataset) -> Dataset:
    """One check, on whole texts, as a user would run it: the general taxonomy and no genre."""
    items = tuple(replace(item, inputs={"text": item.text}) for item in dataset)
    taxonomy = load_taxonomy("general") if dataset.task == "fallacy" else None
    options = {"checks": [dataset.task], "explain": False}
    return replace(dataset, items=items, taxonomy=taxonomy, options=options)


def _verdict(answer: Answer, task: Task) -> dict[str, Any]:
    if task == "disinformation":
        return answer.result["disinformation"] or {"status": "abstained"}
    findings = _findings(answer, task)
    if not findings and any(gap["check"] == task for gap in answer.result["unchecked"]):
        return {"status": "error", "error": answer.result["unchecked"][0]["cause"]}
    if task not in answer.result["checks"]:
        return {"status": "abstained"}
    surest = max(findings, key=lambda finding: finding["confidence"] or 0, default=None)
    return {"status": "ok", "label": surest["label"] if surest else NO_FALLACY}


def _analyses(answers: Sequence[Answer], task: Task) -> dict[str, Table]:
    has_spans = task == "fallacy" and any(answer.item.spans for answer in answers)
    return {"findings": _rates(answers), "span_overlap": _overlap(answers) if has_spans else []}


def _findings(answer: Answer, kind: str) -> list[dict[str, Any]]:
    return [finding for finding in answer.result.get("findings") or () if finding["kind"] == kind]


def _rates(answers: Sequence[Answer]) -> Table:
    """For each kind of row: the share that get a finding, with its 95% Wilson interval."""
    from scipy.stats import binomtest

    groups: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        gold = answer.item.labels[0]
        plain = gold if gold in (NO_FALLACY, "disinformation", "not_flagged") else "fallacious"
        for kind in {"fallacy", "persuasion"} & set(answer.result.get("checks") or ()):
            groups[answer.item.columns.get("kind", plain), kind].append(answer)
    table: Table = []
    for (rows, kind), group in sorted(groups.items()):
        counts = [len(_findings(answer, kind)) for answer in group]
        flagged = sum(map(bool, counts))
        low, high = binomtest(flagged, len(group)).proportion_ci(method="wilson")
        words = sum(len(answer.item.text.split()) for answer in group)
        table.append(
            {
                "rows": rows,
                "finding": kind,
                "n": len(group),
                "with_a_finding": flagged / len(group),
                "low": float(low),
                "high": float(high),
                "words": words,
                "per_1000_words": 1000 * sum(counts) / words,
                "not_fully_checked": sum(bool(answer.result["unchecked"]) for answer in group),
            }
        )
    return table


def _overlap(answers: Sequence[Answer]) -> Table:
    def found(answer: Answer) -> list[Span]:
        return [Span(f["start"], f["end"], f["label"]) for f in _findings(answer, "fallacy")]

    def everything(answer: Answer) -> list[Span]:
        return [Span(0, len(answer.item.text), "")]

    general = load_taxonomy("general")
    ways = (
        ("findings, any label", found, lambda _: ""),
        ("findings, right label", found, lambda label: general.covering(label) or label),
        ("flagging everything", everything, lambda _: ""),
    )
    return [{"spans": name} | _scores(answers, spans, key) for name, spans, key in ways]


def _scores(
    answers: Sequence[Answer], spans: Callable[[Answer], list[Span]], key: Callable[[str], str]
) -> dict[str, Any]:
    """Precision and recall over the characters of all rows.

    Where the gold standard gives one span several labels, any of them counts. Where it also
    accepts no fallacy there, marking the span is right and leaving it is no miss.
    """

    def marks(some: Iterable[Span]) -> Marks:
        return {(at, key(span.label)) for span in some for at in range(span.start, span.end)}

    marked = right = needed = caught = 0
    for answer in answers:
        optional = {span[:2] for span in answer.item.spans if span.label == NO_FALLACY}
        gold = [span for span in answer.item.spans if span.label != NO_FALLACY]
        required = {at for at, _ in marks(span for span in gold if span[:2] not in optional)}
        given = marks(spans(answer))
        hits = {at for at, _ in given & marks(gold)}
        marked += len({at for at, _ in given})
        right += len(hits)
        needed += len(required)
        caught += len(hits & required)
    return {
        "precision": right / marked if marked else None,
        "recall": caught / needed if needed else None,
    }


CHECK = Adapter(("fallacy", "disinformation"), _prepare, _verdict, _analyses)
