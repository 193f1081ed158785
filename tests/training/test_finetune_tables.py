import csv
import json
from dataclasses import replace

import pytest

from rhetograph.evals.datasets import load_dataset
from rhetograph.schemas import InputError
from rhetograph.training import train
from rhetograph.training.finetune.tables import TableOptions, read_table
from support.encoders import cued_rows


@pytest.fixture
def table(tmp_path):
    def read(text, name="rows.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_table(tmp_path / name, TableOptions(**options))

    return read


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("text,label\na,Spam\nb, spam \nc,Spam\nd,ham", [["Spam"]] * 3 + [["ham"]]),
        ("text,label\na,1\nb,0", [["1"], ["0"]]),
        ("text,tags\na,x; y\nb,y|z\nc,none", [["x", "y"], ["y", "z"], []]),
        ('text,label\na,"x, y"\nb,y', [["x", "y"], ["y"]]),
        ('text,label\na,"Paris, France"\nb,Rome', [["Paris, France"], ["Rome"]]),
        ("text,label\na,\"['x', 'y']\"\nb,[]", [["x", "y"], []]),
        ("id,text,x,y\n7,a,1,1\n8,b,0,TRUE\n9,c,0,0", [["x", "y"], ["y"], []]),
        ("text,x,y\na,x,\nb,,x\nc,,", [["x"], ["y"], []]),
        ("text,spam\na,yes\nb,no", [["spam"], ["not spam"]]),
    ],
)
def test_labels_are_read_as_people_write_them(table, text, labels):
    assert [list(row.labels) for row in table(text).rows] == labels


def test_a_blank_among_zeros_wasnt_judged(table):
    read = table("text,x,y\na,1,\nb,0,0\nc,,\nd,0,1")
    assert [(row.text, row.unknown) for row in read.rows] == [("a", ("y",)), ("b", ()), ("d", ())]


def test_columns_that_change_the_training_are_named(table):
    read = table("text,label,Weight,group\na,x,2.5,g\nb,y,,")
    assert [(row.weight, row.group) for row in read.rows] == [(2.5, "g"), (1, None)]
    assert "'group' keeps rows" in read.notes[0] and "'Weight' weighs" in read.notes[1]


def test_skipped_rows_are_counted(table):
    read = table("text,label,split\na,x,train\nb,,train\nc, ,dev\n,x,dev\nd,y,test\ne,y,dev")
    assert [(row.text, row.held_out) for row in read.rows] == [("a", False), ("e", True)]
    assert read.notes == [
        "Skipped 2 rows without a label: rows 2, 3 of rows.csv.",
        "Skipped 1 row without a text: row 4 of rows.csv.",
        "Skipped 1 row marked test: row 5 of rows.csv.",
    ]


@pytest.mark.parametrize(
    ("text", "options", "head"),
    [
        ("text,label\na,Straw man\nb,none", {}, "fallacy"),
        ("text,label\na,Straw man\nb,none", {"task": "labels"}, "labels"),
        ("text,label\na,Straw man\nb,ad hominem\nc,rude", {}, "labels"),
        ("text,label\na,loaded language; slogans\nb,call", {}, "persuasion"),
        ("text,label\na,fake\nb,real", {}, "disinformation"),
        ("text,thesis,label\na,t,pro\nb,t,con", {}, "stance"),
        ("text,label\na,pro\nb,con", {}, "labels"),
    ],
)
def test_the_task_is_told_from_the_labels(table, text, options, head):
    assert {row.head for row in table(text, **options).rows} == {head}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("text,mood,who\na,glad,p", {}, "mood.*--label-column"),
        ("text,x,y\na,1,maybe", {"label_columns": ["x", "y"]}, "'y' holds 'maybe'"),
        ("text,x,y\n" + "a,1,0\nb,0,1\n" * 3 + "c,1,?", {}, "'y' holds '.' in row 7"),
        ("text,label\na,\nb,", {}, "no row to train on"),
        ("text,label,split\na,x,train\nb,y,dve", {}, "dve"),
    ],
)
def test_an_unclear_table_is_refused(table, text, options, message):
    with pytest.raises(InputError, match=message):
        table(text, **options)


def test_files_and_data_sets_are_trained_on_together(tiny_base, tmp_path):
    rows = [(r.text, r.labels[0]) for r in cued_rows("fallacy", ["ad_hominem", "straw_man"]).rows]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows[:30]])
    lines = (json.dumps({"text": text, "label": label}) for text, label in rows[30:])
    (tmp_path / "b.jsonl").write_text("\n".join(lines))
    dataset = replace(load_dataset(tmp_path / "b.jsonl"), name="b")
    summary = train("mine", tmp_path / "a.csv", dataset, base=tiny_base, recipe="head", limit=20)
    sizes = [(s["name"], s["trained"] + s["held_out"]) for s in summary["sources"]]
    assert sizes == [("a.csv", 20), ("b", 20)]
    assert summary["heads"][0]["labels"] == ["ad_hominem", "straw_man"]
