from dataclasses import replace

import pytest

from rhetograph.evals import evaluate, load_dataset
from rhetograph.evals.datasets import Span
from support.reviewer import INSULT, JUDGE, PLAIN, POPULAR, fenced, judge, reviewer

ROWS = [
    # text, label, gold spans
    (POPULAR, "ad_populum", [Span(0, 25, "ad_populum")]),
    (f"{POPULAR} Buy it.", "ad_hominem", [Span(0, 10, "ad_hominem")]),
    (INSULT, "ad_hominem", [Span(0, 15, "ad_hominem")]),
    (PLAIN, "no_fallacy", [Span(0, 20, "red_herring"), Span(0, 20, "no_fallacy")]),
    ("Nobody will answer this.", "no_fallacy", []),
]


def test_findings_are_scored_as_worked_out_by_hand(tmp_path):
    def detector(messages):
        return (
            "I can't help with that." if "Nobody" in fenced(messages, "text") else judge(messages)
        )

    path = tmp_path / "rows.csv"
    path.write_text("text,label\n" + "".join(f'"{text}",{label}\n' for text, label, _ in ROWS))
    rows = load_dataset(path)
    items = [replace(item, spans=tuple(row[2])) for item, row in zip(rows, ROWS, strict=True)]
    summary = evaluate(
        "check",
        replace(rows, items=tuple(items)),
        model=reviewer({JUDGE: detector}),
        detector="fallacy_definitions",
    )
    assert (summary["accuracy"], summary["failed"]) == (2 / 5, 1)
    rates = {row["rows"]: row for row in summary["analyses"]["findings"]}
    assert rates["fallacious"]["with_a_finding"] == 2 / 3
    assert rates["fallacious"]["per_1000_words"] == pytest.approx(2000 / 29)
    assert (rates["no_fallacy"]["with_a_finding"], rates["no_fallacy"]["not_fully_checked"]) == (
        0,
        1,
    )
    # The findings cover 50 and 58 characters, and the gold spans require 25 + 10 + 15.
    assert [(row["precision"], row["recall"]) for row in summary["analyses"]["span_overlap"]] == [
        (35 / 108, 35 / 50),
        (25 / 108, 25 / 50),
        (70 / sum(len(row[0]) for row in ROWS), 1),
    ]
