import json
from collections import Counter

import pytest

from rhetograph.evals import load_dataset
from rhetograph.schemas import InputError


@pytest.mark.parametrize(
    ("names", "task", "ids"),
    [
        (["Bandwagon", "none"], "fallacy", [("ad_populum",), ("no_fallacy",)]),
        (["Strawman; red herring"], "fallacy", [("straw_man", "red_herring")]),
        (['["strawman", "post hoc"]'], "fallacy", [("straw_man", "false_causality")]),
        (["PRO", "con", "none"], "stance", [("for",), ("against",), ("no_argument",)]),
        (["fake", "Real"], "disinformation", [("disinformation",), ("not_flagged",)]),
        (["Slogans,Doubt", "[]"], "persuasion", [("persuasion",), ("no_persuasion",)]),
    ],
)
def test_labels_go_by_any_alias_and_tell_the_task(labelled, names, task, ids):
    dataset = load_dataset(labelled([(f"text {n}", name) for n, name in enumerate(names)]))
    assert (dataset.task, [item.labels for item in dataset]) == (task, ids)


def test_other_columns_never_become_inputs(labelled):
    path = labelled([("Ban them.", "zoos", "against", "says no")], "Comment,Topic,Stance,why")
    (item,) = load_dataset(path)
    assert item.inputs == {"text": "Ban them.", "topic": "zoos"}
    assert item.columns["why"] == "says no"


def test_json_lists_and_named_columns(tmp_path):
    row = {"said": "All do it, so do it.", "focus": ["All do it"], "verdict": ["bandwagon"]}
    (path := tmp_path / "mine.jsonl").write_text(json.dumps(row))
    (item,) = load_dataset(str(path), text_column="said", label_column="verdict")
    assert (item.inputs["focus"], item.labels) == (["All do it"], ("ad_populum",))


def test_a_split_column_cuts_the_file(labelled):
    rows = [("a", "none", "train"), ("b", "none", "Test"), ("c", "none", "validation")]
    dataset = load_dataset(labelled(rows, "text,label,split"))
    texts = {split: [item.text for item in dataset.reload(split)] for split in dataset.splits}
    assert dataset.split == "test"
    assert texts == {"test": ["b"], "dev": ["c"], "train": ["a"], "all": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("rows", "header", "settings", "fault"),
    [
        ([("a", "none"), ("b", "straw mam")], "text,label", {}, "Row 2.*Did you mean 'straw_man'"),
        ([("a", "fallacy of logic")], "text,label", {}, "--taxonomy logic"),
        ([("a", "strawman"), ("b", "")], "text,label", {}, "Row 2.*nothing in 'label'"),
        ([(" ", "strawman")], "text,label", {}, "Row 1.*nothing in 'text'"),
        ([("a", "strawman")], "text,verdict", {}, "--label-column"),
        ([("a", "1")], "text,label", {"task": "disinformation"}, "disinformation label '1'"),
        ([("a", "none")], "text,label", {"limit": 0}, "at least 1"),
        ([("a", "none", "x")], "text,label,site", {"where": {"sight": "x"}}, "Unknown column"),
        ([("a", "none", "x")], "text,label,site", {"where": {"site": "y"}}, "Unknown site 'y'"),
    ],
)
def test_a_fault_is_named_with_its_row(labelled, rows, header, settings, fault):
    with pytest.raises(InputError, match=fault):
        load_dataset(labelled(rows, header), **settings)


def test_samples_are_stratified_seeded_and_nested(labelled):
    names = ["none"] * 60 + ["strawman"] * 30 + ["bandwagon"] * 10
    path = labelled([(f"text {n}", name) for n, name in enumerate(names)])

    def sample(limit, seed=0):
        return load_dataset(path, limit=limit, seed=seed).items

    counts = Counter(item.labels[0] for item in sample(20))
    assert counts == {"no_fallacy": 12, "straw_man": 6, "ad_populum": 2}
    assert sample(20) == sample(20) != sample(20, seed=1)
    assert all(item in sample(21) for item in sample(13))
    assert len(sample(1000)) == 100


def test_choosing_labels_narrows_the_rows_and_the_taxonomy(labelled):
    path = labelled([("a", "strawman"), ("b", "none"), ("c", "none; bandwagon")])
    dataset = load_dataset(path, labels=["bandwagon", "straw_man"])
    assert [item.labels for item in dataset] == [("straw_man",), ("ad_populum",)]
    assert dataset.taxonomy.ids == ("straw_man", "ad_populum")
