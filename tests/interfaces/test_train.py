import json
import re

from rhetograph.classifiers.encoder import load_encoder
from support.encoders import cued_rows


def test_train_prints_scores_beside_a_constant_and_the_rows_it_disputes(cli, tiny_base, tmp_path):
    rows = cued_rows(labels=["[red]fruit", "tool"]).rows
    lines = [f"{r.text},{r.labels[0]},{'dev' * (at < 12)}" for at, r in enumerate(rows)]
    lines += ["apple pear apple.,tool,dev", "ba be.,,"]
    (tmp_path / "mine.csv").write_text("\n".join(["text,label,split", *lines]))
    ran = cli("train", "mine", tmp_path / "mine.csv", "--base", tiny_base, "--recipe", "head")
    assert ran.code == 0
    assert re.search(r"these weights +\d+ +9\d\.\d", ran.out) and "always " in ran.out
    assert "Row 61 of mine.csv: labelled tool, answered [red]fruit" in ran.out
    assert "classify FILE --set weights=mine" in ran.out
    assert ran.err.count("Skipped 1 row without a label") == 1


def test_bad_rows_exit_with_2(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("text,label\na,x\nb,x")
    ran = cli("train", "mine", tmp_path / "mine.csv")
    assert (ran.code, ran.out) == (2, "") and "one label only" in ran.err


def test_weights_are_listed_shown_and_removed(cli, cued_weights):
    assert re.search(r"cued +labels \(3\)", cli("weights", "list").out)
    assert "cued: 72 trained on, 18 held out" in cli("weights", "show", "cued").out
    assert json.loads(cli("weights", "show", "cued", "--json").out)["id"] == cued_weights.id
    assert cli("weights", "remove", "cued").code == 0
    assert not cued_weights.folder.exists()
    assert cli("weights", "remove", "cued").code == 2


def test_weights_are_copied_to_another_machine(cli, cued_weights, tmp_path, monkeypatch):
    before = load_encoder("cued").read(["ba apple."])
    copy = tmp_path / "copy"
    assert cli("weights", "export", "cued", copy).code == 0
    assert "already exists" in cli("weights", "export", "cued", copy).err
    monkeypatch.setenv("RHETOGRAPH_HOME", str(tmp_path / "elsewhere"))
    assert cli("weights", "import", "theirs", copy).code == 0
    assert "--replace" in cli("weights", "import", "theirs", copy).err
    (copy / "weights.safetensors").write_bytes(b"cut short")
    assert cli("weights", "import", "theirs", copy, "--replace").code == 2
    assert load_encoder("theirs").read(["ba apple."]) == before


def test_clearing_the_cache_keeps_the_weights(cli, tiny_base):
    from rhetograph.training import train

    train("mine", cued_rows(), base=tiny_base, recipe="head")
    freed = [json.loads(cli("weights", "clear-cache", "--json").out)["freed_bytes"] for _ in "12"]
    assert freed[0] > freed[1] == 0
    assert load_encoder("mine").read(["ba apple."])
