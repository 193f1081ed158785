import json

import pytest

from rhetograph.graphs import build
from rhetograph.retrieval import Corrections
from rhetograph.schemas import InputError, StoreError
from rhetograph.training.finetune.tables import TableOptions, read_table
from support.fakes import obliging
from support.scanning import INSULT, LOADED, PLAIN, TEXT, quotes

pytestmark = pytest.mark.usefixtures("encoder")


@pytest.fixture
def mine():
    return Corrections("mine")


def run(graph="check", text=TEXT, **options):
    return build(graph, corrections="mine", **options).invoke({"text": text})


def test_a_rejection_holds_in_any_text_moves_nothing_else_and_can_be_undone(mine):
    before = build("check").invoke({"text": TEXT})["findings"]
    made = mine.add(INSULT.upper().rstrip("."), was="ad_hominem")
    result = run()
    assert result["findings"] == before[1:]
    assert [(each["action"], each["quote"]) for each in result["corrections"]] == [
        ("reject", INSULT)
    ]
    assert run(text=f"{INSULT} Her aide is an idiot too.")["findings"][0]["quote"].startswith("Her")
    stream = build("check", corrections="mine").stream(
        {"text": TEXT}, stream_mode="custom", subgraphs=True
    )
    assert [e["finding"]["quote"] for _, e in stream if "finding" in e] == [LOADED]
    mine.remove(made.id)
    assert run()["findings"] == before


def test_relabelled_and_marked_findings_are_the_user_s(mine):
    mine.add(INSULT)
    made = mine.add(INSULT, label="straw_man", was="ad_hominem", note="She never said it.")
    mine.add("first page", kind="persuasion", label="slogans")
    result = run()
    assert quotes(result) == [
        ("straw_man", INSULT),
        ("loaded_language", LOADED),
        ("slogans", "first page"),
    ]
    first = result["findings"][0]
    assert (first["correction"], first["confidence"]) == (made.id, None)
    assert "She never said it." in first["explanation"]


@pytest.mark.parametrize("engine", [{"quick": True}, {"model": obliging(), "checks": "fallacy"}])
def test_they_win_on_the_other_engines(mine, engine):
    mine.add(INSULT, label="sunk_cost")
    assert quotes(run(text=INSULT, **engine)) == [("sunk_cost", INSULT)]
    mine.add(INSULT)
    assert quotes(run(text=INSULT, **engine)) == []


def test_they_win_in_the_encoder_graphs(mine):
    mine.add(INSULT)
    mine.add(PLAIN, label="red_herring")
    mine.add(LOADED, kind="persuasion", was="loaded_language")
    mine.add(PLAIN, kind="disinformation", label="disinformation")
    mine.add(PLAIN, kind="stance", label="for", topic="Tuesdays")
    assert run("fallacy_encoder", INSULT)["label"] == "no_fallacy"
    assert run("fallacy_encoder", f"{INSULT} Her aide is an idiot too.")["label"] == "ad_hominem"
    assert run("fallacy_encoder", PLAIN)["label"] == "red_herring"
    assert run("persuasion_encoder", LOADED)["label"] == "no_persuasion"
    result = run("disinformation_encoder", PLAIN)
    assert (result["label"], result["confidence"]) == ("disinformation", None)
    assert any("your own verdict" in warning for warning in result["warnings"])
    assert run(text=PLAIN)["disinformation"]["label"] == "disinformation"
    stance = build("stance_encoder", corrections="mine")
    assert stance.invoke({"text": PLAIN, "topic": "tuesdays"})["label"] == "for"


def test_faults_are_named(mine):
    with pytest.raises(InputError, match="no corrections named 'mine'"):
        run()
    with pytest.raises(InputError, match="Did you mean 'straw_man'"):
        mine.add(INSULT, label="strawman")
    made = mine.add(INSULT)
    (mine.folder / f"{made.id}.json").write_text("{")
    with pytest.raises(StoreError, match=made.id):
        run()


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_the_commands_record_report_export_and_undo(cli, tmp_path, name):
    made = json.loads(cli("corrections", "add", "mine", INSULT, "--reject", "--json").out)
    cli("corrections", "add", "mine", PLAIN, "--label", "straw_man")
    cli("corrections", "add", "mine", LOADED, "--kind", "persuasion", "--label", "slogans")
    assert made["id"] in cli("corrections", "show", "mine").out
    page = tmp_path / "page.html"
    shown = cli("check", "-", "--corrections", "mine", "--html", page, stdin=TEXT.encode()).out
    assert all("your verdict" in x and "Rejected" in x for x in (shown, page.read_text()))
    assert cli("corrections", "export", "mine", tmp_path / name).code == 0
    rows = read_table(tmp_path / name, TableOptions()).rows
    assert [(row.text, row.head) for row in rows] == [
        (INSULT, "fallacy"),
        (PLAIN, "fallacy"),
        (LOADED, "persuasion"),
    ]
    assert cli("corrections", "remove", "mine", made["id"]).code == 0
    assert cli("corrections", "remove", "mine", made["id"]).code == 2
