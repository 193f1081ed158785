import csv
import json

import pytest

from rhetograph.retrieval import Example, ExampleStore, Pattern
from rhetograph.schemas import InputError
from rhetograph.training import add_examples
from support import DATA

OWN_TAXONOMY = """
[[labels]]
id = "hype"
aliases = ["puffery"]
definition = "Promises more than any product could give."

[[labels]]
id = "fine_print"
definition = "Takes back in a footnote what the headline gave."
"""


def table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_a_file_is_added_once_with_its_aliases_explanations_and_source(tmp_path):
    path = table(
        tmp_path / "ours.csv",
        ["Text", "Label", "Explanation"],
        ["He is rude, so he is wrong.", "Personal attack", "It judges him, not his point."],
        ["The bus leaves at nine.", "no fallacy", ""],
    )
    assert add_examples("team", path) == {"store": "team", "read": 2, "added": 2, "warnings": []}
    assert add_examples("team", str(path))["added"] == 0
    assert [(e.label, e.explanation, e.source) for e in ExampleStore("team").records(Example)] == [
        ("ad_hominem", "It judges him, not his point.", "ours.csv"),
        ("no_fallacy", None, "ours.csv"),
    ]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"text": "t", "label": "ad_hominen"}, "Row 2 .*'ad_hominen'.*Did you mean 'ad_hominem'"),
        ({"text": " ", "label": "straw_man"}, "Row 2 .*nothing in 'text'"),
        ({"text": "t", "label": "straw_man", "focus": "elsewhere"}, "row 2 .*not in the text"),
        ({"text": "x" * 100_001, "label": "straw_man"}, "row 2 .*too long"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_added(store, bad, message):
    before = store.records()
    for target in (store, "new"):
        with pytest.raises(InputError, match=message):
            add_examples(target, [{"text": "A good row.", "label": "straw_man"}, bad])
    assert store.records() == before
    assert not ExampleStore("new").folder.exists()


def test_unknown_labels_are_met_with_a_way_to_bring_ones_own(store, tmp_path, cli):
    store.add([], taxonomy="general")
    (rows := tmp_path / "ads.csv").write_text("text,label\nBuy before noon!,false_urgency\n")
    for name in ("mine", "new"):
        refused = cli("store", "add", name, rows)
        assert (refused.code, "--taxonomy labels.toml" in refused.err) == (2, True)
        assert "rhetograph train NAME FILE" in refused.err
    sample = refused.err[refused.err.index("[[labels]]") :]
    (labels := tmp_path / "labels.toml").write_text(f'{sample}\n[[labels]]\nid = "no_fallacy"')
    assert cli("store", "add", "new", rows, "--taxonomy", labels).code == 0
    assert ExampleStore("new").own_taxonomy.ids == ("false_urgency", "no_fallacy")
    assert store.own_taxonomy is None


def test_a_store_remembers_its_own_taxonomy_and_an_export_carries_it(tmp_path):
    (tmp_path / "ads.toml").write_text(OWN_TAXONOMY)
    add_examples(
        "ads", [{"text": "Best ever!", "label": "Puffery"}], taxonomy=tmp_path / "ads.toml"
    )
    (tmp_path / "ads.toml").unlink()
    add_examples("ads", [{"text": "Free (for a fee).", "label": "Fine print"}])
    with pytest.raises(InputError, match="Unknown ads label 'straw_man'"):
        add_examples("ads", [{"text": "So you hate it?", "label": "straw_man"}])

    ads = ExampleStore("ads")
    ads.add([Pattern(label="hype", text="The best [thing] ever.", model="m")])
    ads.keep_explanation(ads.records(Example)[0], "It overpromises.", "m")
    assert ads.export(tmp_path / "ads.jsonl") == 3
    assert add_examples("copy", tmp_path / "ads.jsonl")["added"] == 3
    assert ExampleStore("copy").records() == ads.records()
    assert ExampleStore("copy").taxonomy.ids == ("hype", "fine_print")


def test_stances_need_a_topic_and_can_join_fallacies():
    add_examples("both", [{"text": "He is rude, so he is wrong.", "label": "ad_hominem"}])
    rows = [{"text": "They save parents money.", "label": "pro"}]
    with pytest.raises(InputError, match=r"row 1 .*needs a topic"):
        add_examples("both", rows)
    with pytest.raises(InputError, match=r"Row 2 .*stance label 'agianst'"):
        add_examples("both", [*rows, {"text": "They itch.", "label": "agianst"}], topic="uniforms")
    add_examples("both", rows, topic="uniforms")
    (stance,) = ExampleStore("both").by_label(Example)["for"]
    assert stance.topic == "uniforms"
    assert ExampleStore("both").taxonomy.name == "general"


def test_only_train_rows_are_added_and_conflicts_are_reported(tmp_path):
    rows = [("Same text.", "straw_man", "train"), ("Same text", "red_herring", "train")]
    rows.append(("Kept back.", "straw_man", "test"))
    lines = [json.dumps(dict(zip(("text", "label", "split"), r, strict=True))) for r in rows]
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    summary = add_examples("team", tmp_path / "rows.jsonl")
    assert summary["added"] == 2
    assert "only its train rows" in summary["warnings"][0]
    assert "more than one label" in summary["warnings"][1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("covid", "no train split"),
        ("coaid", "disinformation labels"),
        ("logik", "Did you mean 'logic'"),
        ([{"text": "t", "label": "fake"}], "disinformation labels"),
    ],
)
def test_sources_that_cannot_fill_a_store_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        add_examples("team", source)


@pytest.mark.skipif(not (DATA / "logic").is_dir(), reason="needs the benchmark data")
def test_a_data_set_gives_its_train_split(monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_DATA", str(DATA))
    assert add_examples("logic", "logic")["read"] == 1849
    store = ExampleStore("logic")
    assert store.by_label(Example).keys() == set(store.taxonomy.ids)
    assert {example.source for example in store.records(Example)} == {"logic train"}
