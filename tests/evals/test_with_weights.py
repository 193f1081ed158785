"""`eval` and `batch` on trained weights: the user's own labels, and rows that were trained on."""

import csv
import json
import random
from pathlib import Path

import pytest

from rhetograph.batch import run_batch
from rhetograph.classifiers.encoder import find_weights
from rhetograph.evals import evaluate
from rhetograph.schemas import InputError
from rhetograph.training import train
from support.encoders import CUES, FILLER, make_base, sentence


def write(name, rows):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def labelled(count, seed, **more):
    chance = random.Random(seed)
    return [{"text": sentence(chance, cue), "label": cue, **more} for cue in [*CUES] * count]


@pytest.fixture
def fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base = make_base(tmp_path / "base")
    return lambda file, **more: train("mine", file, base=base, recipe="head", **more)


def test_rows_that_were_trained_on_are_counted_and_scored_apart(fit):
    taught, new = labelled(20, 0, split="train"), labelled(4, 1, split="test")
    fit(write("all.csv", taught))
    seen = [row["text"] for row in taught if find_weights("mine").was_trained_on(row["text"])]
    longest = max(seen, key=lambda text: len(set(text.split())))
    near = f"{next(word for word in FILLER if word not in longest)} {longest}"
    copies = [{"text": t, "label": "bird", "split": "test"} for t in (seen[0].upper(), near)]
    write("all.csv", taught + new + copies)
    summary = evaluate("classify", "all.csv", weights="mine")
    assert (summary["n"], summary["without_near_duplicates"]["n"]) == (14, 12)
    assert "trained on the text of 1 of these 14 rows" in summary["warnings"][0]

    apart = evaluate("classify", write("other.csv", new + copies), weights="mine")
    assert apart["without_near_duplicates"]["n"] == 13
    assert "all.csv aren't at hand" in apart["warnings"][1]
    ran = run_batch("classify", "other.csv", "out.xlsx", weights=find_weights("mine").folder)
    assert "trained on the text of 1 of these 14 rows" in ran["warnings"][0]
    assert (
        run_batch("classify", write("new.csv", new), "new.jsonl", weights="mine")["warnings"] == []
    )


def test_a_run_does_not_go_on_with_weights_that_were_trained_anew(fit):
    fit(write("first.csv", labelled(20, 0)))
    file = write("test.csv", labelled(2, 1))
    run_batch("classify", file, "out.jsonl", weights="mine")
    folder = evaluate("classify", file, weights="mine")["out"]
    assert evaluate("classify", file, weights="mine")["out"] == folder
    fit(write("second.csv", labelled(20, 2)))
    with pytest.raises(InputError, match="weights was 'mine"):
        run_batch("classify", file, "out.jsonl", weights="mine")
    with pytest.raises(InputError, match="weights was 'mine"):
        evaluate("classify", file, weights="mine", out=folder)
    assert evaluate("classify", file, weights="mine")["out"] != folder


def test_several_labels_a_text_are_scored_one_by_one(fit, cli):
    chance = random.Random(0)
    sets = [chance.sample(list(CUES), chance.randrange(3)) for _ in range(120)]
    texts = [sentence(chance, *cues) for cues in sets]
    flags = [{"text": t} | {c: int(c in s) for c in CUES} for t, s in zip(texts, sets, strict=True)]
    fit(write("train.csv", flags[30:]))
    write("flags.csv", [*flags[:30], {"text": "ba"} | dict.fromkeys(CUES, "")])
    cells = [{"text": t, "tags": ";".join(s) or "none"} for t, s in zip(texts, sets, strict=True)]
    write("cells.csv", cells[:30])
    first, second = (
        json.loads(cli("eval", "classify", file, "--set", "weights=mine", "--json").out)
        for file in ("flags.csv", "cells.csv")
    )
    run_batch("classify", "cells.csv", "out.jsonl", weights="mine")
    given = [set(json.loads(x)["labels"]) for x in Path("out.jsonl").read_text().splitlines()]
    ran = run_batch("classify", "cells.csv", "out.csv", weights="mine", slim=True)
    assert sum(ran["labels"].values()) == sum(map(len, given))
    header = next(csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert header == ["text", "tags", "labels", "status", "p_bird", "p_fruit", "p_tool"]
    pairs = list(zip(given, map(set, sets), strict=False))
    f1 = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    assert first["micro_f1"] == second["micro_f1"] == pytest.approx(f1)
    assert first["accuracy"] == pytest.approx(sum(a == b for a, b in pairs) / 30)
    assert [row["label"] for row in first["per_class"]] == sorted(CUES)
    assert "blank: 1" in first["warnings"][0]
    assert cli("eval", "--rescore", first["out"]).code == 0
