import math
import random
from dataclasses import replace

import pytest
from pytest import approx

from rhetograph.classifiers.encoder import find_weights, load_encoder
from rhetograph.schemas import InputError
from rhetograph.training import Row, Rows, train
from rhetograph.training.finetune.recipes import _FOR_PAIRS, RECIPES
from support.encoders import cued_rows, sentence


@pytest.fixture(autouse=True)
def tiny_default(tiny_base, monkeypatch):
    tiny = RECIPES["kernel"].model_copy(update={"base": str(tiny_base)})
    monkeypatch.setitem(RECIPES, "kernel", tiny)


def answers(texts):
    head = find_weights("mine").head()
    return [head.choose(r.probabilities["labels"]) for r in load_encoder("mine").read(texts)]


def test_the_default_learns_and_its_saved_weights_give_the_printed_score():
    rows = [
        Row(row.text, labels=["bird"] if at % 7 == 0 else row.labels, held_out=at < 45)
        for at, row in enumerate(cued_rows(each=70).rows)
    ]
    summary = train("mine", Rows("noisy", rows))
    assert summary["settings"]["recipe"] == "kernel" and "rate" not in summary["settings"]
    said = answers([row.text for row in rows[:45]])
    right = sum(a == list(row.labels) for a, row in zip(said, rows, strict=False)) / 45
    assert 0.7 < right < 1 and right == approx(summary["scores"]["labels"]["accuracy"], abs=1e-3)


@pytest.mark.parametrize("changes", [{"epochs": 1}, {"tuned_layers": 0}])
def test_naming_a_base_or_a_setting_of_tuning_means_lora(tiny_base, changes):
    summary = train("mine", cued_rows(), base=tiny_base, **changes)
    assert (summary["settings"]["recipe"], summary["settings"]["method"]) == ("lora", "adapter")


def test_pairs_mean_lora(tiny_base, monkeypatch):
    monkeypatch.setitem(_FOR_PAIRS, "base", str(tiny_base))
    rows = [replace(row, thesis="ba be") for row in cued_rows("stance", ["for", "against"]).rows]
    assert train("mine", Rows("x", rows))["settings"]["recipe"] == "lora"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"recipe": "kernel", "epochs": 2}, "tunes no layer, so it takes no epochs"),
        ({"recipe": "lora", "ridge": 1}, "takes no ridge"),
        ({"ridge": 0}, "ridge"),
    ],
)
def test_a_setting_that_the_recipe_cant_use_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        train("mine", cued_rows(), **changes)


def test_several_labels_a_text():
    chance = random.Random(1)
    kinds = [("bird",), ("fruit",), ("tool",), ("fruit", "tool")]
    train("mine", Rows("x", [Row(sentence(chance, *cues), labels=cues) for cues in kinds * 50]))
    said = answers([sentence(chance, *cues) for cues in kinds * 10])
    assert sum(set(a) == set(b) for a, b in zip(said, kinds * 10, strict=True)) >= 34


def test_more_rows_than_landmarks_and_the_seed_fixes_which(monkeypatch):
    monkeypatch.setattr("rhetograph.training.finetune.kernel._MOST_LANDMARKS", 40)
    found = [train("mine", cued_rows(each=60), seed=seed) for seed in (1, 1, 2)]
    assert found[0]["id"] == found[1]["id"] != found[2]["id"]
    assert found[0]["scores"]["labels"]["accuracy"] > 0.85


def test_a_long_text_is_judged_by_all_its_parts():
    train("mine", cued_rows())
    chance = random.Random(0)
    text = " ".join(sentence(chance, cue) for cue in ["fruit"] * 14 + ["bird"] * 40)
    (reading,), head = load_encoder("mine").read([text]), find_weights("mine").head()
    assert head.choose(reading.parts[0].probabilities["labels"]) == ["fruit"]
    assert head.choose(reading.probabilities["labels"]) == ["bird"]


def test_contributions_add_up_to_the_odds_and_follow_the_word_that_changed():
    train("mine", cued_rows(each=60))
    texts = ["ba do hammer fi ko.", "ba do robin fi ko."]
    reading, other = load_encoder("mine").read(texts, contributions=True)
    words, found = reading.contributions("labels", "tool", "bird"), reading.probabilities["labels"]
    assert sum(w.weight for w in words) == approx(math.log(found["tool"] / found["bird"]), abs=0.01)
    pairs = zip(words, other.contributions("labels", "tool", "bird"), strict=True)
    changed, _ = max(pairs, key=lambda pair: pair[0].weight - pair[1].weight)
    assert texts[0][changed.start : changed.end] == "hammer"
