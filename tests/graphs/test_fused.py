"""`fallacy_fused`."""

import json
import math

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.models.backends.base import Reply
from rhetograph.models.scope import call_scope
from rhetograph.retrieval import Example
from rhetograph.schemas import ModelError
from rhetograph.schemas.results import Usage
from support import SMALL_MODEL, cued
from support.fakes import conversation, obliging
from support.server import completion

store = cued.store

POPULAR = "Everyone buys it, so it must work."


@pytest.fixture
def run(store, three):
    def invoke(model, text=POPULAR, **options):
        options = {"example_store": store, "taxonomy": three} | options
        return build("fallacy_fused", model=model, **options).invoke({"text": text})

    return invoke


def embedded(shares, asked=None):
    """Answers in place of an hf: model, with these probabilities."""

    def stand_in(name, request):
        if asked is not None:
            asked.append(request.messages[-1]["content"])
        if request.form is None:
            return Reply(text="It cites the crowd.", usage=Usage())
        return Reply(text=max(shares, key=shares.get), probabilities=shares, usage=Usage())

    return call_scope(stand_in=stand_in)


def test_conversation_is_as_in_its_snapshot(run, snapshot):
    snapshot("fallacy_fused", conversation(run(obliging(), transcript=True, shortlist=2)))


def test_a_hosted_model_leads_even_off_the_shortlist(run):
    result = run(ScriptedModel(default="false_dilemma"), shortlist=1)
    assert [example["label"] for example in result["examples"]] == ["ad_populum"]
    assert (result["label"], result["confidence"]) == ("false_dilemma", None)
    assert any("answer leads" in warning for warning in result["warnings"])


def test_a_hosted_model_keeps_its_own_logprobs(run, server):
    token = {"token": "false_dilemma", "logprob": math.log(0.55), "top_logprobs": []}
    server.script(completion("false_dilemma", logprobs=[token]))
    result = run("openai:any")
    assert (result["label"], result["confidence_source"]) == ("false_dilemma", "logprobs")
    assert result["confidence"] == pytest.approx(0.55)


def test_a_small_model_is_weighed_and_a_large_one_leads(run):
    with embedded({"ad_hominem": 0.6, "ad_populum": 0.3, "false_dilemma": 0.1}):
        assert run("hf:some/Large-70B")["label"] == "ad_hominem"
        result = run("hf:some/Small-1B")
        unsure_store = run("hf:some/Small-1B", "zebra jam")
    assert (result["label"], result["confidence_source"]) == ("ad_populum", "logprobs")
    assert result["examples"] is None
    assert unsure_store["confidence"] < result["confidence"]


def test_a_small_model_decides_when_the_store_is_torn(run):
    for label, rival in [("ad_hominem", "false_dilemma"), ("false_dilemma", "ad_hominem")]:
        with embedded({label: 0.999, rival: 0.001, "ad_populum": 0}):
            assert run("hf:some/Small-1B", "a rude fool, either we act")["label"] == label


def test_a_small_model_has_less_say_in_whether_there_is_a_fallacy_at_all(run, store):
    store.add(Example(text=f"the parrot slept {n}", label="no_fallacy") for n in range(15))
    odds = []
    for lean in (0.5, 0.99):
        for rival in ("no_fallacy", "ad_hominem"):
            with embedded({rival: lean, "ad_populum": 1 - lean}):
                shares = run("hf:some/Small-1B", "zebra jam", taxonomy="general")["probabilities"]
            assert sum(shares.values()) == pytest.approx(1)
            odds.append(shares[rival] / (1 - shares[rival]))
    assert 1 < odds[2] / odds[0] < odds[3] / odds[1]


def test_a_label_that_the_store_lacks_is_left_to_the_model(run):
    with embedded({"straw_man": 0.7, "ad_populum": 0.3}):
        result = run("hf:some/Small-1B", taxonomy="general")
    assert (result["label"], result["confidence"]) == ("straw_man", pytest.approx(0.7))
    assert sum(result["probabilities"].values()) == pytest.approx(1)


def test_a_taxonomy_that_the_store_knows_nothing_of(run, tmp_path):
    path = tmp_path / "moods.toml"
    labels = [f'{{id = "{mood}", definition = "Is {mood}."}}' for mood in ("glum", "glad")]
    path.write_text(f"labels = [{', '.join(labels)}]")
    result = run(ScriptedModel(default="glad"), taxonomy=path, cascade=True)
    assert result["label"] == "glad"
    assert "model alone judged" in result["warnings"][0]


def test_reasons_and_certainty_are_never_those_of_an_outweighed_label(run):
    asked = []
    with embedded({"ad_hominem": 0.6, "ad_populum": 0.4, "false_dilemma": 0}, asked):
        result = run("hf:some/Small-1B", explain=True, ask_certainty=True)
    assert (result["label"], result["explanation"]) == ("ad_populum", "It cites the crowd.")
    assert 'the label "Ad populum"' in asked[-1]
    assert result["confidence_source"] == "logprobs"


def test_a_hosted_model_explains_in_the_same_call(run):
    result = run(obliging(), explain=True)
    assert (result["explanation"], result["usage"]["calls"]) == ("Some words.", 1)


def test_cascade_asks_only_when_the_store_is_unsure(run):
    model = ScriptedModel(default="false_dilemma")
    sure = run(model, cascade=True, explain=True, ask_certainty=True)
    assert (sure["label"], sure["model"], model.calls) == ("ad_populum", None, [])
    assert sure["explanation"]
    assert run(model, "zebra jam", cascade=True)["label"] == "false_dilemma"


@pytest.mark.parametrize(
    ("stated", "status"), [("80", "ok"), ("40", "abstained"), ("?", "abstained")]
)
def test_min_confidence_asks_a_model_without_logprobs(run, stated, status):
    result = run(obliging({"How certain": stated}), min_confidence=0.5)
    assert (result["status"], result["label"]) == (status, "ad_populum" if status == "ok" else None)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Hmm, tricky.", "unparsed"),
        ("I'm sorry, but I can't help with that.", "refused"),
        (AIMessage('{"label": "Ad', response_metadata={"finish_reason": "length"}), "truncated"),
    ],
)
def test_the_store_never_covers_for_a_failed_model(run, reply, status):
    result = run(ScriptedModel(default=reply), explain=True, min_confidence=0.1)
    assert (result["status"], result["label"], result["probabilities"]) == (status, None, None)


def test_its_own_text_is_not_shown_when_excluded(run, store):
    text = store.records(Example)[0].text
    assert text in [example["text"] for example in run(obliging(), text)["examples"]]
    shown = run(obliging(), text, exclude_own_text=True)["examples"]
    assert len(shown) == 3
    assert text not in [example["text"] for example in shown]


def test_a_reused_thread_starts_clean(store, three):
    graph = build(
        "fallacy_fused",
        model=obliging(),
        example_store=store,
        taxonomy=three,
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"text": "zebra jam"}, thread)
    second = graph.invoke({"text": POPULAR}, thread, context={"cascade": True})
    assert (second["usage"]["calls"], second["examples"]) == (0, None)
    assert "zebra" not in json.dumps(second)


@pytest.mark.slow
def test_it_runs_on_a_real_model(run):
    result = run(SMALL_MODEL)
    assert (result["label"], result["usage"]["calls"]) == ("ad_populum", 1)
    assert sum(result["probabilities"].values()) == pytest.approx(1)


def test_a_missing_key_is_told_before_the_embedder_loads(run, monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_EMBEDDER", "./no-such-embedder")
    with pytest.raises(ModelError, match="needs an API key"):
        run("openai:gpt-5.4-mini", example_store="starter")
