"""`calibrate`, and `rhetograph store calibrate`."""

import json

import pytest

from rhetograph.evals import evaluate
from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.retrieval import Calibration, Example, ExampleStore
from rhetograph.schemas import InputError, ModelError, StoreError
from rhetograph.training import add_examples, calibrate
from support import cued
from support.server import completion

labelled, oracle, rows, store = cued.labelled, cued.oracle, cued.rows, cued.store

POPULAR = {"text": "Everyone buys it, so it must work."}


def graph(name, store, **options):
    return build(name, example_store=store, taxonomy=store.taxonomy, **options)


def test_it_mends_an_overconfident_store(store, three, rows, labelled):
    def error():
        fresh = labelled(rows(150, seed=2, noise=0.6), "test.jsonl")
        scores = evaluate("fallacy_store", fresh, example_store=store, taxonomy=three)
        return scores["calibration"]["error"], scores["calibration"]["sources"]

    before, sources = error()
    assert (before > 0.25, sources) == (True, ["logprobs"])
    [fit] = calibrate(store, labelled(rows(150, seed=1, noise=0.6)), store_only=True)["fits"]
    assert fit["calibrated"]["calibration_error"] < fit["uncalibrated"]["calibration_error"]
    after, sources = error()
    assert (after < 0.1, sources) == (True, ["calibrated"])


def test_a_strong_model_still_leads_afterwards(store, rows, labelled, oracle):
    summary = calibrate(store, labelled(rows(60, seed=1, noise=0.6)), model=oracle)
    assert summary["usage"]["calls"] == 60
    assert [fit["calibrated"]["accuracy"] < 1 for fit in summary["fits"]] == [True, False]
    misleading = {"text": POPULAR["text"] + " row9x0"}
    result = graph("fallacy_fused", store, model=oracle).invoke(misleading)
    assert (result["label"], result["confidence_source"]) == ("ad_hominem", "calibrated")
    assert result["confidence"] > 0.9


def test_a_useless_model_is_outweighed_afterwards(store):
    model = ScriptedModel(default="false_dilemma")
    fused = graph("fallacy_fused", store, model=model)
    assert fused.invoke(POPULAR)["label"] == "false_dilemma"
    calibrate(store, model=model)
    assert fused.invoke(POPULAR)["label"] == "ad_populum"


def test_own_examples_are_held_out(three, rows, oracle):
    store = ExampleStore("noise")
    store.add((Example(**row) for row in rows(60, noise=1)), taxonomy=three)
    alone, _ = calibrate(store, model=oracle)["fits"]
    assert alone["uncalibrated"]["accuracy"] < 0.6
    prompts = [call[-1].text for call in oracle.calls]
    assert all(prompt.count(prompt.splitlines()[-2] + "\n") == 1 for prompt in prompts)


def test_a_fit_holds_for_its_own_store_model_and_options_only(store, server):
    calibrate(store, model="openai:one")
    fused = graph("fallacy_fused", store, model="openai:one")
    assert fused.invoke(POPULAR)["confidence_source"] == "calibrated"
    for context in ({"model": "openai:two"}, {"shortlist": 1}, {"taxonomy": "logic"}):
        assert fused.invoke(POPULAR, context=context)["confidence_source"] != "calibrated"
    token = {"token": "ad_populum", "logprob": -0.1, "top_logprobs": []}
    server.script(completion("ad_populum", logprobs=[token]), "ad_populum")
    assert "without logprobs" in " ".join(fused.invoke(POPULAR)["warnings"])
    store.add([Example(text="One more.", label="ad_hominem")])
    for stale in (fused.invoke(POPULAR), graph("fallacy_store", store).invoke(POPULAR)):
        assert stale["confidence_source"] == "logprobs"
        assert "changed since it was calibrated" in " ".join(stale["warnings"])


def test_the_starter_store_never_calibrates(tmp_path, labelled):
    with pytest.raises(InputError, match="read-only"):
        calibrate("starter", store_only=True)
    ExampleStore().export(tmp_path / "starter.jsonl")
    add_examples("copy", tmp_path / "starter.jsonl")
    unmarked = [e.model_dump(include={"text", "label"}) for e in ExampleStore().records(Example)]
    for source in (None, labelled(unmarked[:200])):
        with pytest.raises(InputError, match="don't count"):
            calibrate("copy", source, store_only=True)
    assert not ExampleStore("copy").records(Calibration)


def test_test_rows_of_a_file_are_left_alone(store, rows, labelled):
    splits = ["dev", "test", "train"]
    split = [row | {"split": splits[n // 30]} for n, row in enumerate(rows(90, seed=1))]
    summary = calibrate(store, labelled(split), store_only=True)
    assert (summary["source"], summary["fits"][0]["rows"]) == ("rows.jsonl dev", 30)


def test_unusable_replies_are_left_out_or_stop_the_fit(store):
    with pytest.raises(ModelError, match="only 0 of 45"):
        calibrate(store, model=ScriptedModel(default="Hmm."))
    assert not store.records(Calibration)
    patchy = ScriptedModel(
        {"row0x7\n</text>": "Hmm.", "couldn't read": "Hmm."}, default="ad_populum"
    )
    summary = calibrate(store, model=patchy)
    assert [fit["rows"] for fit in summary["fits"]] == [45, 44]
    assert summary["warnings"][0].endswith("unusable: 1.")


def test_a_newer_calibration_is_refused(store):
    calibrate(store, store_only=True)
    [fit] = store.records(Calibration)
    store.add([fit.model_copy(update={"values": {"format": 2}})])
    with pytest.raises(StoreError, match="newer"):
        graph("fallacy_store", store).invoke(POPULAR)


def test_the_command_fits_and_asks_nothing_twice(store, server, cli):
    command = ("store", "calibrate", "mine", "--model", "openai:one", "--limit", 30)
    first = cli(*command)
    assert (first.code, len(server.requests)) == (0, 30)
    assert "fallacy_fused, calibrated" in first.out
    again = json.loads(cli(*command, "--json").out)
    assert (again["usage"]["calls"], len(server.requests)) == (0, 30)
    assert [fit.model for fit in store.records(Calibration)] == [None, "openai:one"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("absent",), "Unknown store"),
        (("mine", "--limit", 5), "at least 20"),
        (("mine", "--split", "dev"), "file or a data set"),
        (("mine", "--store-only", "--model", "openai:one"), "without a model"),
        (("mine", "--set", "shortlst=2"), "shortlist"),
        (("mine", "--set", "limit=2"), "--help"),
        (("mine", "--taxonomy", "elecdeb"), "at least 20"),
    ],
)
def test_bad_usage_exits_2(store, cli, arguments, cause):
    ran = cli("store", "calibrate", *arguments)
    assert (ran.code, cause in ran.err) == (2, True)
