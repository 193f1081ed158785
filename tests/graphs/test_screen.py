"""The stages that use a store, here one that knows a single fallacy well."""

import json
import math

import pytest

from rhetograph.graphs import build
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas import InputError
from support.reviewer import JUDGE, PLAIN, POPULAR, SECOND_LOOK, fenced, judge, reviewer
from support.server import completion

TEXT = f"{PLAIN}\n\n{POPULAR}"


@pytest.fixture
def store():
    store = ExampleStore("tonics")
    labelled = ((POPULAR, "ad_populum"), (PLAIN, "no_fallacy"))
    examples = [
        Example(text=f"{text} {n}", label=label) for text, label in labelled for n in range(30)
    ]
    store.add(examples, taxonomy="general")
    return store


def quotes(result):
    return [finding["quote"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("screen", "judged"), [("on", {POPULAR}), ("off", {PLAIN, POPULAR}), ("auto", {PLAIN, POPULAR})]
)
def test_the_screen_spares_the_model_and_says_so_but_not_unasked_if_hosted(store, screen, judged):
    model = reviewer()
    graph = build("check", model=model, checks="fallacy", detector="fallacy_definitions")
    result = graph.invoke({"text": TEXT}, context={"screen": screen, "store": "tonics"})
    assert {fenced(call, "focus") for call in model.calls if JUDGE in call[-1].text} == judged
    assert quotes(result) == [POPULAR]
    assert any("passed 1 of 2 passages" in w for w in result["warnings"]) == (screen == "on")


def test_the_default_detector_shows_the_model_the_stores_examples(store):
    model = reviewer({"Patterns and examples": judge})
    graph = build("check", model=model, example_store=store, checks="fallacy")
    assert quotes(graph.invoke({"text": TEXT})) == [POPULAR]
    assert sum("Patterns and examples" in call[-1].text for call in model.calls) == 2


def test_a_store_that_knows_no_sound_text_is_refused():
    store = ExampleStore("fallacies")
    examples = [Example(text=POPULAR, label="ad_populum"), Example(text=PLAIN, label="straw_man")]
    store.add(examples, taxonomy="general")
    with pytest.raises(InputError, match="no examples of no_fallacy"):
        build("check", quick=True, example_store=store).invoke({"text": TEXT})


def test_quick_asks_no_model(store, cli, server):
    flags = ("--quick", "--store", "tonics", "--model", "openai:fake", "--topic", "tonics")
    result = json.loads(cli("check", "-", "--json", *flags, stdin=TEXT.encode()).out)
    assert (quotes(result), result["checks"], server.requests) == ([POPULAR], ["fallacy"], [])
    assert (result["model"], result["disinformation"], result["stance"]) == (None, None, None)
    assert any("topic was not used" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("chance", "found_at"),
    [(0.95, ["low", "medium", "high"]), (0.6, ["medium", "high"]), (0.3, ["high"]), (0.1, [])],
)
def test_sensitivity_is_a_threshold_on_the_probability(server, chance, found_at):
    def scored(chances):
        top = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
        best = max(top, key=lambda entry: entry["logprob"])
        return completion(best["token"], logprobs=[best | {"top_logprobs": top}])

    server.respond = lambda request: scored(
        {"Guilty": chance, "Quoted": 1 - chance}
        if SECOND_LOOK in request["messages"][-1]["content"]
        else {"Ad populum": chance, "No fallacy": 1 - chance}
    )
    options = {"detector": "fallacy_definitions", "checks": "fallacy", "explain": False}
    graph = build("check", model="openai:fake", **options)
    findings = {
        level: graph.invoke({"text": POPULAR}, context={"sensitivity": level})["findings"]
        for level in ("low", "medium", "high")
    }
    assert [level for level in findings if findings[level]] == found_at
    assert all(each["confidence"] == pytest.approx(chance) for each in findings["high"])
