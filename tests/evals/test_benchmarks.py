import csv
import json
from collections import Counter

import pytest

from rhetograph.evals import load_dataset
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.schemas import InputError
from rhetograph.schemas.inputs import FallacyInput, StanceInput, TextInput

PUBLISHED = {  # train, dev, test
    "argotario": (909, 102, 312),
    "logic": (1849, 300, 300),
    "reddit": (1195, 342, 513),
    "elecdeb": (1222, 132, 150),
    "propaganda": (1583, 265, 265),
    "mafalda": (0, 0, 200),
    "covid": (0, 0, 154),
    "coaid": (3507, 1002, 502),
    "ectf": (3001, 751, 400),
    "isot": (0, 0, 499),
    "eudisinfo": (0, 0, 359),
    "multidis": (0, 0, 499),
    "semeval2021_memes": (688, 63, 200),
    "perspectrum": (6978, 2071, 2773),
    "argkp": (5583, 932, 723),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_published_row_is_loaded_as_a_valid_input(benchmarks, name):
    counts = {s: n for s, n in zip(("train", "dev", "test"), PUBLISHED[name], strict=True) if n}
    assert SOURCES[name].rows == counts
    for split, count in counts.items():
        dataset = load_dataset(name, split)
        assert len({item.id for item in dataset}) == count
        schema = {"fallacy": FallacyInput, "stance": StanceInput}.get(dataset.task, TextInput)
        for item in dataset:
            assert schema(**item.inputs).model_dump(exclude_none=True) == item.inputs


def test_reddit_sahai_judges_the_accused_comment_and_is_cut_by_text(benchmarks):
    whole, dev, test = (load_dataset("reddit_sahai", s) for s in (None, "dev", "test"))
    kinds = Counter(item.columns["kind"] for item in whole)
    assert kinds == {"fallacious": 1708, "cleared": 1650, "sampled": 6400}
    assert {"all": len(whole), "dev": len(dev), "test": len(test)} == SOURCES[whole.name].rows
    assert not {item.text for item in dev} & {item.text for item in test}
    with (benchmarks / "reddit_sahai/natural_annotated.csv").open(newline="", encoding="utf8") as f:
        rows = [row for row in csv.DictReader(f) if row["fallacy_exists"] == "1"]
    items = whole.where({"kind": "fallacious", "accused_of": "appeal_to_nature"})

    def letters(text):
        return [c for c in text if c.isascii() and not c.isspace()]

    for item, row in zip(items, rows, strict=True):
        assert item.inputs == {"text": row["parent"]}
        marked = "".join(item.text[span.start : span.end] for span in item.spans)
        assert letters(marked) == letters(row["fallacy_highlighted"])


def test_spans_lie_in_their_texts(benchmarks):
    mafalda, ptc = load_dataset("mafalda"), load_dataset("ptc")
    assert {s: len(ptc.reload(s)) for s in ptc.splits} == SOURCES["ptc"].rows
    assert len(ptc) == 350
    assert sum(item.labels == ("no_fallacy",) for item in mafalda) == 63
    assert {span.label for item in mafalda for span in item.spans} == set(mafalda.taxonomy.ids)
    assert all(0 <= s.start < s.end <= len(i.text) for i in (*mafalda, *ptc) for s in i.spans)


def test_argotarios_malformed_labels_are_mended(benchmarks):
    labels = Counter(item.labels for item in load_dataset("argotario"))
    assert labels["false_authority",] == 40
    assert labels["false_authority", "red_herring"] == 1


@pytest.mark.parametrize("name", ["isot", "eudisinfo", "multidis"])
def test_only_an_articles_content_reaches_a_model(benchmarks, name):
    items = load_dataset(name).items
    with (benchmarks / name / "test.csv").open(newline="", encoding="utf-8") as file:
        assert [item.inputs for item in items] == [
            {"text": row["content"]} for row in csv.DictReader(file)
        ]


def test_marks_become_the_focus_and_other_brackets_stay(tmp_path):
    row = {
        "text": "Comment: > quoted <3. <Cats rule> and <dogs drool>.",
        "fal_text": '1. "Cats rule"; 2. "dogs drool"',
        "label": ["Ad Populum"],
    }
    (tmp_path / "test.json").write_text(json.dumps([row]))
    dataset = load_dataset("reddit", path=tmp_path)
    assert dataset.items[0].inputs == {
        "text": "Comment: > quoted <3. Cats rule and dogs drool.",
        "focus": ["Cats rule", "dogs drool"],
    }
    assert (dataset.taxonomy.name, dataset.options) == ("reddit", {"genre": "comment"})


def test_ukp_keeps_the_rows_after_an_unpaired_quote(tmp_path):
    lines = [
        "topic\tretrievedUrl\tarchivedUrl\tsentenceHash\tsentence\tannotation\tset",
        'zoos\tu\tu\th\t"Cages are cruel\tArgument_against\ttest',
        "zoos\tu\tu\th\tThey open at nine.\tNoArgument\ttest",
        "zoos\tu\tu\th\tThey save species.\tArgument_for\tval",
    ]
    (tmp_path / "zoos.tsv").write_text("\n".join(lines))
    test = load_dataset("ukp", path=tmp_path)
    assert [item.labels for item in test] == [("against",), ("no_argument",)]
    assert test.items[0].inputs == {"text": '"Cages are cruel', "topic": "zoos"}
    assert [item.labels for item in test.reload("dev")] == [("for",)]


def test_argsme_gives_a_row_for_each_premise(tmp_path):
    premises = [{"text": "They teach.", "stance": "PRO"}, {"text": "Cruel.", "stance": "CON"}]
    argument = {"id": "1", "conclusion": "Keep zoos", "premises": premises, "context": {}}
    (tmp_path / "idebate.json").write_text(json.dumps({"arguments": [argument]}))
    dataset = load_dataset("argsme", path=tmp_path)
    assert [(item.inputs["thesis"], *item.labels) for item in dataset] == [
        ("Keep zoos", "for"),
        ("Keep zoos", "against"),
    ]
    assert dataset.options == {"allow_no_argument": False}
    assert dataset.items[0].columns == {"portal": "idebate"}


def test_semeval2023_gathers_an_articles_techniques_into_strategies(tmp_path):
    (tmp_path / "article1.txt").write_text("Title\n\nOnly fools wait. Act now!")
    (tmp_path / "article2.txt").write_text("Title\n\nThe council met.")
    (tmp_path / "labels-subtask-1.txt").write_text("1\topinion\n2\treporting\n")
    (tmp_path / "labels-subtask-3.txt").write_text(
        "1\t1\t\n1\t3\tName_Calling-Labeling,Appeal_to_Time\n2\t1\t\n2\t3\n"
    )
    assert [(i.labels, i.strategies) for i in load_dataset("semeval2023", path=tmp_path)] == [
        (("persuasion",), ("attack_on_reputation", "call")),
        (("no_persuasion",), ()),
    ]


def test_what_cant_be_loaded_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_DATA", str(tmp_path))
    (tmp_path / "covid").mkdir()
    (tmp_path / "covid" / "test.json").write_text('[{"text": "no label"}]')
    for arguments, cure in [
        (["logic"], "rhetograph data fetch logic"),
        (["ukp"], "--path"),
        (["logik"], "Did you mean 'logic'"),
        (["mafalda", "train"], "Unknown mafalda split 'train'"),
        (["covid"], "'label' is missing"),
    ]:
        with pytest.raises(InputError, match=cure):
            load_dataset(*arguments)
