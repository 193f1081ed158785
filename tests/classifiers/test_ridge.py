"""`fallacy_store`."""

import json

import pytest

from rhetograph.classifiers import ridge as classifier
from rhetograph.graphs import build
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas import InputError
from support import cued

store = cued.store

POPULAR = "Everyone buys it, so it must work."


def run(store, taxonomy, text=POPULAR, focus=None, **options):
    graph = build("fallacy_store", example_store=store, taxonomy=taxonomy, **options)
    return graph.invoke({"text": text, "focus": focus})


def test_it_names_the_fallacy_without_a_model(store, three):
    result = run(store, three)
    assert (result["label"], result["ranking"][0]) == ("ad_populum", "ad_populum")
    assert result["confidence"] == result["probabilities"]["ad_populum"] > 0.9
    assert sum(result["probabilities"].values()) == pytest.approx(1)
    assert (result["model"], result["usage"]["calls"]) == (None, 0)
    assert result["confidence_source"] == "logprobs"
    assert "not calibrated" in result["warnings"][0]


def test_it_judges_the_focus_and_not_its_context(store, three):
    text = f"{POPULAR} {POPULAR} Either we act or all is lost."
    assert run(store, three, text)["label"] == "ad_populum"
    assert run(store, three, text, ["Either we act or all is lost."])["label"] == "false_dilemma"


def test_finer_labels_add_up_to_the_one_that_covers_them(store):
    store.add(Example(text=f"but you do it too {n}", label="tu_quoque") for n in range(9))
    assert run(store, "general", "But you do it too!")["label"] == "tu_quoque"
    assert run(store, "logic", "But you do it too!")["label"] == "ad_hominem"


def test_labels_without_examples_are_named(store):
    result = run(store, "general")
    assert result["probabilities"]["no_fallacy"] == 0
    assert "no examples of tu_quoque" in result["warnings"][0]


def test_one_label_is_not_enough(three):
    store = ExampleStore("lone")
    store.add([Example(text=POPULAR, label="ad_populum")])
    with pytest.raises(InputError, match="at least two labels"):
        run(store, three)


@pytest.mark.parametrize("other", ["He is a fool.", POPULAR, "?"])
def test_the_smallest_store_gives_probabilities(three, other):
    store = ExampleStore("tiny")
    store.add([Example(text=POPULAR, label="ad_populum"), Example(text=other, label="ad_hominem")])
    for hidden in (False, True):
        shares = run(store, three, exclude_own_text=hidden)["probabilities"]
        assert sum(shares.values()) == pytest.approx(1)


def test_a_change_to_the_store_shows_at_once(store, three):
    graph, text = build("fallacy_store", example_store=store, taxonomy=three), {"text": "zebra jam"}
    for label in ("ad_hominem", "false_dilemma"):
        added = [Example(text=f"zebra jam {n}", label=label) for n in range(5)]
        store.add(added, replacing=lambda old: "zebra" in old.text)
        assert graph.invoke(text)["label"] == label


def test_a_text_held_out_is_judged_as_if_it_were_not_stored(store, three):
    text = "zebra jam, everyone buys it"
    before = run(store, three, text)
    copies = (text, text.upper() + "!")
    store.add(Example(text=copy, label="false_dilemma") for copy in copies)
    assert run(store, three, text)["label"] == "false_dilemma"
    held_out = run(store, three, text, exclude_own_text=True, explain=True)
    assert held_out["label"] == before["label"] == "ad_populum"
    assert held_out["examples"][0]["text"] not in copies


def test_it_abstains_under_min_confidence_and_keeps_the_probabilities(store, three):
    assert run(store, three, min_confidence=0.8)["status"] == "ok"
    result = run(store, three, "The parrot slept.", min_confidence=0.8, explain=True)
    assert (result["status"], result["label"], result["confidence"]) == ("abstained", None, None)
    assert result["explanation"] is None
    assert max(result["probabilities"].values()) < 0.8


def test_explain_gives_the_nearest_example(store, three):
    example = store.by_label(Example)["ad_populum"][4]
    result = run(store, three, example.text, explain=True)
    assert [(e["id"], e["score"]) for e in result["examples"]] == [(example.id, pytest.approx(1))]
    assert three.label("ad_populum").definition in result["explanation"]


def test_nearest_examples_are_looked_up_only_when_read(store, three, home):
    store.add(Example(**row) for row in cued.made_up(450, seed=1, noise=0.5))
    fitted = classifier.classifier_of(store, three)
    text = "kon mim tusk, he is a fool and everyone buys it"
    nearest = fitted.predict(text).nearest
    assert (list(nearest), "ad_populum" in nearest) == (list(three.ids), True)
    assert nearest.get("straw_man") is None
    assert not (home / "cache" / "indexes").exists()
    scored = list(zip(fitted.closeness(text), fitted.examples, strict=True))
    for label, match in nearest.items():
        score, best = max((pair for pair in scored if pair[1].label == label), key=lambda p: p[0])
        assert (match.record, match.score) == (best, pytest.approx(score))


def test_a_label_whose_only_example_is_hidden_has_no_nearest(three):
    store = ExampleStore("tiny")
    store.add([Example(text=POPULAR, label="ad_populum"), Example(text="Fool", label="ad_hominem")])
    found = classifier.classifier_of(store, three).predict(POPULAR, exclude_own_text=True)
    assert [match.record.text for match in found.nearest.values()] == ["Fool"]


def test_a_large_store_is_cut_in_its_commonest_labels(store, three, monkeypatch):
    monkeypatch.setattr(classifier, "MOST_EXAMPLES", 50)
    store.add(Example(text=f"either this or that {n}", label="false_dilemma") for n in range(99))
    result = run(store, three)
    assert result["label"] == "ad_populum"
    assert "newest 50 of the 144" in result["warnings"][0]


@pytest.mark.slow
def test_the_real_embedder_goes_by_form_and_not_by_words(tmp_path, monkeypatch, cli):
    monkeypatch.delenv("RHETOGRAPH_EMBEDDER")
    starter = ExampleStore().by_label(Example)
    labels = ("ad_hominem", "ad_populum", "slippery_slope")
    ExampleStore(tmp_path).add(example for label in labels for example in starter[label][:8])
    text = "Most folks nowadays are convinced of it, and a crowd that size is never mistaken."
    ran = cli("run", "fallacy_store", text, "--store", tmp_path, "--json")
    assert json.loads(ran.out)["label"] == "ad_populum"
