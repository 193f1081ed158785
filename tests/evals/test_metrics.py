"""Every expected value here is worked out by hand, as its comment or its fraction shows."""

import random

import numpy as np
import pytest
from pytest import approx

from rhetograph.evals import load_dataset
from rhetograph.evals.datasets import Item
from rhetograph.evals.runs.comparison import holm, mcnemar
from rhetograph.evals.scoring import analyses, bootstrap, metrics, reliability
from rhetograph.evals.scoring.answers import Answer
from rhetograph.evals.scoring.leakage import near_duplicates
from rhetograph.evals.scoring.spending import spending

D, N = "disinformation", "not_flagged"


def answers(gold, given, repeat=1, **extras):
    """Gold labels may be joined by '/', and None is a row that failed. Extras go row by row."""
    return [
        Answer(
            Item({"text": ""}, tuple(labels.split("/")), id=f"{at:03}"),
            {"status": "ok" if label else "unparsed", "label": label}
            | {key: values[at] for key, values in extras.items()},
            repeat,
        )
        for at, (labels, label) in enumerate(zip(gold, given, strict=True))
    ]


def found(*present):
    return [{"strategy": s, "present": s in present} for s in metrics.STRATEGY_IDS]


def persuasion(gold, given):
    return [
        Answer(
            Item({}, ("persuasion",), strategies=tuple(strategies), id=str(at)),
            {"status": status, "label": "persuasion", "strategies": found(*present)},
        )
        for at, (strategies, (status, *present)) in enumerate(zip(gold, given, strict=True))
    ]


MIXED = answers("aaabbc", ["a", "a", "b", "b", None, "z"])


def test_failures_stay_in_the_denominator_and_only_gold_classes_are_averaged():
    # F1 of a: 2*2/(3+2). Of b: 2*1/(2+2). Of c: 0. The stray z is no class.
    assert metrics.scores(MIXED, ["accuracy", "macro_f1", "weighted_f1"]) == approx(
        {"accuracy": 3 / 6, "macro_f1": (0.8 + 0.5) / 3, "weighted_f1": (2.4 + 1) / 6}
    )


def test_per_class_scores_and_the_confusion_matrix():
    assert metrics.per_class(MIXED)[0] == approx(
        {"label": "a", "n": 3, "precision": 1, "recall": 2 / 3, "f1": 0.8}
    )
    assert metrics.confusion(MIXED) == {
        "gold": ["a", "b", "c"],
        "predicted": ["a", "b", "c", "z", "(no answer)"],
        "counts": [[2, 1, 0, 0, 0], [0, 1, 0, 0, 1], [0, 0, 0, 1, 0]],
    }


def test_either_of_two_gold_labels_counts():
    rows = answers(["a/b", "a/b", "a/b"], "abc")
    assert [(row.right, row.gold) for row in rows] == [(True, "a"), (True, "b"), (False, "a")]


def test_each_score_gets_its_own_best_constant_answer():
    rows = answers([D, D, N, N, N], [D, None, D, D, N])
    assert metrics.scores(rows, ["positive_f1"]) == approx({"positive_f1": 2 * 1 / (2 + 3)})
    assert metrics.baselines(rows, ["positive_f1", "accuracy", "macro_f1"]) == {
        "positive_f1": {"score": approx(2 * 2 / (2 + 5)), "answer": D},
        "accuracy": {"score": approx(3 / 5), "answer": N},
        "macro_f1": {"score": approx(2 * 3 / (3 + 5) / 2), "answer": N},
    }


def test_micro_f1_credits_nothing_to_a_failed_row():
    gold = [["call", "distraction"], ["call"], ["call"]]
    rows = persuasion(gold, [("ok", "call", "justification"), ("ok", "call"), ("unparsed", "call")])
    assert metrics.scores(rows, ["micro_f1"]) == approx({"micro_f1": 2 * 2 / (4 + 3)})
    best = {"score": approx(2 * 3 / (4 + 3)), "answer": "call"}
    assert metrics.baselines(rows, ["micro_f1"]) == {"micro_f1": best}


def test_repeats_give_a_mean_and_a_deviation_but_no_narrower_interval():
    once = answers("aaaa", "aaab")
    both = once + answers("aaaa", "abbb", repeat=2)
    assert metrics.scores(both, ["accuracy"]) == {"accuracy": 0.5}
    assert metrics.deviations(both, ["accuracy"]) == approx({"accuracy": (2 * 0.25**2) ** 0.5})
    assert metrics.deviations(once, ["accuracy"]) is None
    twice = once + answers("aaaa", "aaab", repeat=2)
    assert bootstrap.interval(twice, "accuracy") == bootstrap.interval(once, "accuracy")


def test_the_interval_is_that_of_a_proportion():
    rows = answers("a" * 400, "ab" * 200)  # 0.5 ± 1.96 * sqrt(0.25 / 400)
    assert bootstrap.interval(rows, "accuracy") == approx([0.451, 0.549], abs=0.006)
    assert bootstrap.difference_interval(rows, rows[::-1], "accuracy") == [0, 0]
    assert bootstrap.interval(rows[:1], "accuracy") is None


@pytest.mark.parametrize("name", ["accuracy", "macro_f1", "weighted_f1", "positive_f1", "micro_f1"])
def test_resampled_scores_equal_scikit_learns(name):
    draw = random.Random(0)
    for _ in range(10):
        rows = answers(
            draw.choices([D, N, "c", f"c/{D}"], k=9), draw.choices([D, N, "c", "z", None], k=9)
        )
        if name == "micro_f1":
            some = [draw.sample(metrics.STRATEGY_IDS, draw.randrange(4)) for _ in range(18)]
            rows = persuasion(some[:9], [(draw.choice(["ok", "error"]), *s) for s in some[9:]])
        drawn = draw.choices(range(9), k=9)
        fast = bootstrap.weighted_score(rows, name)(np.bincount(drawn, minlength=9)[None])
        assert fast[0] == approx(metrics.scores([rows[at] for at in drawn], [name])[name])


def test_calibration_and_coverage():
    rows = answers("aaaaa", ["a", "b", "a", "a", None], confidence=[1.0, 0.9, 0.6, 0.64, None])
    # Two bins of two rows: |0.5 - 0.95| and |1 - 0.62|.
    assert reliability.calibration(rows)["error"] == approx((0.45 + 0.38) / 2)
    curve = {row.pop("min_confidence"): row for row in reliability.coverage(rows)}
    assert curve[0] == {"coverage": 4 / 5, "accuracy": 3 / 4}
    assert curve[0.9] == {"coverage": 2 / 5, "accuracy": 1 / 2}
    assert reliability.calibration(MIXED) is None


def test_false_alarms_are_counted_on_sound_rows_alone():
    rows = answers([N, N, N, N, D], [D, N, N, None, D])
    assert reliability.false_alarms(rows) == {"n": 4, "rate": 1 / 4, "unanswered": 1}
    assert reliability.false_alarms(MIXED) is None


def test_cached_rows_dont_make_a_row_look_cheap():
    usage = [{"calls": 2, "cost_usd": 0.04}, {"calls": 1, "cost_usd": 0.02}, {"calls": 0}]
    hit, miss = {"cached": True}, {"cached": False}
    rounds = [[miss, miss], [hit, miss], [hit, hit]]
    spent = spending(answers("aaa", "aaa", usage=usage, transcript=rounds))
    assert (spent["cached_rows"], spent["partly_cached_rows"]) == (1, 1)
    assert (spent["per_row"]["calls"], spent["per_row"]["cost_usd"]) == approx((1.5, 0.03))
    unpriced = spending(answers("a", "a", usage=[{"calls": 1, "cost_usd": None}]))
    assert unpriced["per_row"]["cost_usd"] is None


def test_mcnemar_and_holm():
    first, second = answers("a" * 9, "aaaaaabab"), answers("a" * 9, "bbbbbbaab")
    # Six to one: twice the chance of at most one head in seven tosses.
    assert mcnemar(first, second) == approx(
        {"only_first_right": 6, "only_second_right": 1, "p": 2 * (1 + 7) / 128}
    )
    assert mcnemar(first, first)["p"] == 1
    assert holm([0.04, 0.01, 0.03]) == approx([0.06, 0.03, 0.06])


def test_stance_error_types():
    rows = answers(["no_argument"] * 3 + ["for", "for"], ["against"] * 2 + [None, "against", "for"])
    shares = {row["type"]: row["share"] for row in analyses.stance_errors(rows)}
    assert shares == approx({"NA": 2 / 3, "FA": 1 / 3})


def test_strategies_are_correlated_with_both_labels():
    strategies = [found("call"), found("call"), found("call"), found(), found()]
    rows = answers([D, D, N, N, N], [D, D, D, N, N], strategies=strategies)
    table = {row["strategy"]: row for row in analyses.strategy_correlation(rows)}
    # (2*2 - 1*0) / sqrt(3 * 2 * 3 * 2)
    assert (table["call"]["mcc_gold"], table["any"]["mcc_predicted"]) == approx((4 / 6, 1))
    assert table["distraction"]["mcc_gold"] is None
    groups = {row["group"]: row["accuracy"] for row in analyses.by_persuasion(rows, ["accuracy"])}
    assert groups == approx({"with persuasion": 2 / 3, "without": 1})


def test_top_k_and_structure():
    rows = answers("aabb", ["a", "b", "c", None], ranking=["ab", "ba", "ca", "bc"])
    assert [(row["accuracy"], row["accuracy_baseline"]) for row in analyses.top_k(rows)] == [
        (1 / 4, 1 / 2),
        (2 / 4, 1),
    ]
    rows = answers(["ad_populum", "straw_man"], ["ad_populum"] * 2)
    groups = {row["classes"]: row["accuracy"] for row in analyses.by_structure(rows)}
    assert groups == {"structured": 1, "unstructured": 0}


def test_near_duplicates_share_four_fifths_of_their_words():
    texts = ["A b, C d!", "a b c", "a b c d x", "…"]
    assert near_duplicates(texts, ["a b c d e", "?"]) == [True, False, False, False]


def test_the_benchmarks_known_traps_are_measured(benchmarks):
    def constant(name, measure):
        rows = [Answer(item, {}) for item in load_dataset(name)]
        return metrics.baselines(rows, [measure])[measure]["score"]

    assert constant("ptc", "micro_f1") == approx(0.743, abs=5e-4)
    assert constant("elecdeb", "accuracy") == 0.64
    test, train = ([item.text for item in load_dataset("logic", s)] for s in ("test", "train"))
    assert sum(near_duplicates(test, train)) == 37
