import json
import math
import random
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from rhetograph.classifiers.encoder import Query, find_weights, load_encoder
from rhetograph.schemas import InputError
from rhetograph.schemas.taxonomy import load_taxonomy
from rhetograph.training import Row, Rows, train
from support.encoders import CUES, FILLER, cued_rows, make_base, make_writing_base, sentence


def answer(name, query, head="labels"):
    weights = find_weights(name)
    return weights.head(head).choose(load_encoder(weights).read([query])[0].probabilities[head])


def test_weights_learn_their_labels_and_say_how_they_were_made(tiny_base):
    told = []
    summary = train("mine", cued_rows(), base=tiny_base, progress=told.append)
    assert [answer("mine", f"ba {words[0]} do {words[1]} fi ko.") for words in CUES.values()] == [
        [label] for label in CUES
    ]
    scores = summary["scores"]["labels"]
    assert scores["accuracy"] > 0.9 and scores["beats_constant"]
    assert scores["constant"]["accuracy"] == approx(1 / 3, abs=0.01)
    assert [(x["trained"], x["rows"]) for x in scores["labels"].values()] == [(24, 6)] * 3
    assert any("epoch 1 of" in line and line.endswith(" left") for line in told)
    folder = Path(summary["folder"])
    assert json.loads((folder / "manifest.json").read_text())["format"] == 1
    card = (folder / "README.md").read_text()
    assert summary["base"]["revision"] in card and "| cued | 72 | 18 |" in card
    saved = b"".join(path.read_bytes() for path in folder.iterdir())
    assert not any(row.text.encode() in saved for row in cued_rows().rows)


def test_the_seed_fixes_the_weights_with_or_without_cached_layers(tiny_base):
    ids = [train("mine", cued_rows(), base=tiny_base, epochs=1, seed=s)["id"] for s in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("family", "precision"),
    [("bert", "float32"), ("roberta", "bfloat16"), ("deberta-v2", "float32")],
)
def test_saved_weights_answer_as_the_best_checkpoint_did(tmp_path, monkeypatch, family, precision):
    monkeypatch.setenv("RHETOGRAPH_PRECISION", precision)
    # The first cue in the text tells the label, which untuned layers can hardly see.
    chance, rows = random.Random(0), []
    for at in range(200):
        cues = chance.sample(["apple", "hammer"], 2)
        text = " ".join([*cues, *chance.sample(FILLER, 4)])
        rows.append(Row(text, labels=cues[:1], held_out=at < 40))
    base = make_base(tmp_path, family)
    summary = train("mine", Rows("order", rows), base=base, tuned_layers=3, epochs=6, rate=0.02)
    best = min(summary["settings"]["history"], key=lambda look: look["loss"])
    assert summary["settings"]["kept_epoch"] == best["epoch"] > 0
    assert summary["settings"]["precision"] == precision
    readings = load_encoder("mine").read([row.text for row in rows[:40]])
    right = [r.probabilities["labels"][x.labels[0]] for r, x in zip(readings, rows, strict=False)]
    assert -sum(map(math.log, right)) / 40 == approx(best["loss"], abs=0.02)


def test_labels_that_the_text_doesnt_tell_get_modest_probabilities_and_a_warning(tiny_base):
    chance = random.Random(0)
    rows = [Row(sentence(chance, "bird"), labels="ab"[at % 5 == 0]) for at in range(200)]
    summary = train("noise", Rows("noise", rows), base=tiny_base, recipe="head")
    assert "doesn't beat a constant answer" in summary["warnings"][-1]
    readings = load_encoder("noise").read([sentence(chance, "bird") for _ in range(50)])
    assert sum(r.probabilities["labels"]["a"] for r in readings) / 50 == approx(0.75, abs=0.15)


def test_a_mislabelled_row_is_disputed_first(tiny_base):
    rows = [replace(row, held_out=at < 15) for at, row in enumerate(cued_rows().rows)]
    rows[3] = replace(rows[3], labels=["bird"])
    (first, *_) = train("mine", Rows("x", rows), base=tiny_base, recipe="head")["disputed"]
    assert (first["row"], first["labels"], first["predicted"]) == (4, ["bird"], ["fruit"])


def test_near_duplicates_and_groups_stay_on_one_side(tiny_base):
    chance, families = random.Random(0), []
    for at, cue in enumerate([*CUES] * 20):
        text = f"{sentence(chance, cue)} {' '.join(chance.sample(FILLER, 10))}"
        other = sentence(chance, cue)
        families.append(
            [Row(x, labels=cue, group=str(at)) for x in (text, other)]
            + [Row(f"{text} a", labels=cue)]
        )
    train("mine", Rows("x", sum(families, [])), base=tiny_base, recipe="head")  # noqa: RUF017
    weights = find_weights("mine")
    sides = [{weights.was_trained_on(row.text) for row in family} for family in families]
    assert {True} in sides and {False} in sides and {True, False} not in sides


def test_a_dev_row_with_a_near_duplicate_in_train_isnt_scored(tiny_base):
    rows = [replace(row, held_out=at < 15) for at, row in enumerate(cued_rows().rows)]
    rows.append(replace(rows[-1], text=rows[-1].text.upper(), held_out=True))
    summary = train("mine", Rows("x", rows), base=tiny_base, recipe="head")
    assert summary["scores"]["labels"]["rows"] == 15
    assert any("1 dev row with a near-duplicate" in warning for warning in summary["warnings"])


def test_several_tasks_share_one_encoder(tiny_base):
    chance = random.Random(1)
    techniques = {"fruit": "loaded_language", "tool": "slogans"}
    persuasion = [
        Row(sentence(chance, *cues), "persuasion", [techniques[cue] for cue in cues])
        for cues in [(), ("fruit",), ("tool",), ("fruit", "tool")] * 40
    ]
    train(
        "all",
        cued_rows("fallacy", ["Ad Hominem", "straw_man", "none"]),
        cued_rows("disinformation", ["fake", "real"], seed=2),
        Rows("persuasion", persuasion),
        base=tiny_base,
        epochs=1,
    )
    text = "ba apple pear do fi ko."
    assert answer("all", text, "fallacy") == ["ad_hominem"]
    assert answer("all", text, "disinformation") == ["disinformation"]
    assert set(answer("all", text, "persuasion")) == {"loaded_language", "manipulative_wording"}


def test_only_the_focus_is_judged(tiny_base):
    chance, rows = random.Random(0), []
    for _ in range(100):
        cues = chance.sample(list(CUES), 2)
        parts = [sentence(chance, cue) for cue in cues]
        at = chance.randrange(2)
        rows.append(Row(" ".join(parts), labels=cues[at], focus=parts[at]))
    train("mine", Rows("x", rows), base=tiny_base, recipe="head")
    parts = ["ba apple pear do.", "fi saw hammer ko."]
    assert [answer("mine", Query(" ".join(parts), [x])) for x in parts] == [["fruit"], ["tool"]]


@pytest.mark.parametrize("entailment", [False, True])
def test_stance_is_learned_from_pairs(tmp_path, entailment):
    rows = [replace(r, thesis="ba be") for r in cued_rows("stance", ["for", "against"], 60).rows]
    summary = train("mine", Rows("x", rows), base=make_base(tmp_path, entailment=entailment))
    assert summary["layout"]["pooling"] == ("classifier" if entailment else "mean")
    assert summary["scores"]["stance"]["beats_constant"]
    with pytest.raises(InputError, match="need a thesis"):
        load_encoder("mine").read(["ba apple."])


def test_the_bert_recipe_tunes_every_weight(tiny_base):
    rows = cued_rows("disinformation", ["fake", "real"], 40)
    summary = train("mine", rows, base=tiny_base, recipe="bert", rate=3e-3, epochs=10)
    assert (summary["settings"]["weight_decay"], summary["settings"]["warm_up"]) == (0.03, 0.08)
    assert summary["scores"]["disinformation"]["accuracy"] > 0.9
    assert answer("mine", "ba saw hammer do fi ko.", "disinformation") == ["not_flagged"]


def test_the_t5_recipe_writes_a_name_that_must_match_exactly(tmp_path):
    def taxonomy(name, *labels):
        lines = (f'[[labels]]\nid = "{x}"\nname = "{n}"\ndefinition = "a"\n' for x, n in labels)
        (tmp_path / f"{name}.toml").write_text("".join(lines))
        return load_taxonomy(tmp_path / f"{name}.toml")

    two = taxonomy("two", ("ad_hominem", "Ad Hominem"), ("straw_man", "Straw Man"))
    rows = cued_rows("fallacy", two.ids, 40)
    base = make_writing_base(tmp_path / "t5")
    summary = train("mine", rows, base=base, recipe="t5", taxonomy=two, rate=0.01, epochs=15)
    assert summary["scores"]["fallacy"]["accuracy"] > 0.9
    other = taxonomy("other", ("straw_man", "Straw man"), ("sunk_cost", "Sunk Cost"))
    text = "ba saw hammer do fi ko."
    known, strange = load_encoder("mine").read([text, Query(text, taxonomy=other)])
    assert known.probabilities["fallacy"] == {"ad_hominem": 0, "straw_man": 1}
    assert strange.written and strange.probabilities["fallacy"] == {"straw_man": 0, "sunk_cost": 0}
    with pytest.raises(InputError, match="learns only fallacies"):
        train("mine", cued_rows(), base=base, recipe="t5")
    with pytest.raises(InputError, match="needs an encoder like RoBERTa"):
        train("mine", cued_rows(), base=base)
