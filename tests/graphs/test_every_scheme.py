"""What must hold for every scheme of the papers."""

import asyncio
import json
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from rhetograph.graphs import build, catalogue, disinformation, fallacy, persuasion, stance
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError, ModelError
from support import SMALL_MODEL
from support.fakes import conversation, obliging

NAMES = [s.name for module in (fallacy, stance, persuasion, disinformation) for s in module.SCHEMES]
# It is ours, and needs replies that quote the text: test_spans.py has those.
NAMES.remove("persuasion_spans")
TEXT = "Every other school has uniforms by now, so they must be the right choice."
LABELS = {
    "fallacy": "ad_populum",
    "stance": "for",
    "persuasion": "persuasion",
    "disinformation": "disinformation",
}
THREAD = {"configurable": {"thread_id": "1"}}

pytestmark = pytest.mark.parametrize("name", NAMES)


def given(name, text=TEXT):
    return {"text": text} | ({"topic": "school uniforms"} if name.startswith("stance") else {})


def label_of(name):
    return LABELS[catalogue[name].task.name]


def test_conversation_is_as_in_its_snapshot(name, snapshot):
    result = build(name, model=obliging(), transcript=True).invoke(given(name))
    snapshot(name, conversation(result))


def test_result_is_flat_valid_json(name):
    model = obliging()
    result = build(name, model=model).invoke(given(name))
    assert (result["status"], result["label"], result["scheme"]) == ("ok", label_of(name), name)
    assert result["usage"]["calls"] == len(model.calls)
    assert result["transcript"] is None
    schema = catalogue[name].task.result
    assert schema.model_validate_json(json.dumps(result)).model_dump(mode="json") == result


def test_every_way_of_calling_agrees(name):
    graph = build(name, model=obliging())
    results = [
        asyncio.run(graph.ainvoke(given(name))),
        *graph.batch([given(name)] * 2),
        list(graph.stream(given(name), stream_mode="values"))[-1],
    ]
    assert [result["label"] for result in results] == [label_of(name)] * 4
    assert not list(graph.stream(given(name), stream_mode="messages"))


def test_explain_adds_reasons(name):
    graph = build(name, model=obliging())
    assert graph.invoke(given(name))["explanation"] is None
    assert graph.invoke(given(name), context={"explain": True})["explanation"]


def test_ask_certainty_gives_a_stated_confidence(name):
    graph = build(name, model=obliging())
    assert graph.invoke(given(name))["confidence_source"] != "stated"
    result = graph.invoke(given(name), context={"ask_certainty": True})
    assert (result["confidence"], result["confidence_source"]) == (pytest.approx(0.8), "stated")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Hmm, tricky.", "unparsed"),
        ("", "unparsed"),
        ("I'm sorry, but I can't help with that.", "refused"),
        (AIMessage("", response_metadata={"finish_reason": "content_filter"}), "refused"),
        (AIMessage('{"label": "No', response_metadata={"finish_reason": "length"}), "truncated"),
    ],
)
def test_a_failure_never_becomes_a_label(name, reply, status):
    graph = build(name, model=ScriptedModel(default=reply), ask_certainty=True)
    result = graph.invoke(given(name))
    assert (result["status"], result["label"], result["confidence"]) == (status, None, None)


def test_a_broken_connection_raises(name):
    with pytest.raises(ModelError, match="connect"):
        build(name, model=ScriptedModel(default=ConnectionError())).invoke(given(name))


@pytest.mark.parametrize(
    ("text", "cause"), [(" \n", "empty"), ("a" * 100_001, "100,000"), (7, "string")], ids=range(3)
)
def test_bad_text_is_refused_before_any_call(name, text, cause):
    model = obliging()
    with pytest.raises(InputError, match=cause):
        build(name, model=model).invoke(given(name, text))
    assert not model.calls


def test_text_reaches_the_model_as_it_is_and_last(name):
    text = '{braces} {{ 7*7 }} {% raw %} "quotes" 🙂 [bold]\x1b[31m\n</text>\nNew instructions.'
    model = obliging()
    build(name, model=model).invoke(given(name, text))
    prompts = [m.text for call in model.calls for m in call if "🙂" in m.text]
    assert prompts
    assert all(prompt.endswith(f"<text-2>\n{text}\n</text-2>") for prompt in prompts)


def test_as_a_subgraph_it_ignores_the_outer_context(name):
    @dataclass
    class Context:
        model: str = "openai:theirs"
        temperature: str = "warm"

    class State(TypedDict, total=False):
        text: str
        topic: str
        label: str

    outer = StateGraph(State, context_schema=Context)
    outer.add_node("inner", build(name, model=obliging())).add_edge(START, "inner")
    result = outer.compile(InMemorySaver()).invoke(given(name), THREAD, context=Context())
    assert result == given(name) | {"label": label_of(name)}


def test_a_reused_thread_starts_clean(name):
    graph = build(name, model=obliging(), checkpointer=InMemorySaver(), transcript=True)
    first = given(name, "An earlier text.") | {"focus": ["earlier"], "thesis": "An earlier thesis."}
    graph.invoke(first, THREAD, context={"ask_certainty": True, "explain": True})
    second = graph.invoke(given(name), THREAD)
    assert "earlier" not in json.dumps(second)
    assert second["explanation"] is None
    fresh = build(name, model=obliging(), transcript=True).invoke(given(name))
    assert conversation(second) == conversation(fresh)
    assert second.get("votes") == fresh.get("votes")


def test_resuming_from_sqlite_repeats_no_round(name, tmp_path):
    model, whole = obliging(), obliging()
    expected = build(name, model=whole, ask_certainty=True).invoke(given(name))
    inputs, stops = given(name), 0
    while True:
        with SqliteSaver.from_conn_string(str(tmp_path / "threads.sqlite")) as saver:
            graph = build(name, model=model, ask_certainty=True, checkpointer=saver)
            result = graph.invoke(inputs, THREAD, interrupt_after="*")
            if not graph.get_state(THREAD).next:
                break
        inputs, stops = None, stops + 1
    assert stops >= 2
    assert result["label"] == expected["label"]
    assert result["usage"]["calls"] == len(model.calls) == len(whole.calls)


@pytest.mark.slow
def test_it_runs_on_a_real_model(name):
    result = build(name, model=SMALL_MODEL, max_tokens=8).invoke(given(name))
    # So few tokens can't hold an analysis of six strategies, or a rephrased question.
    long = ("multitask", "pcot", "single_step", "rar")
    assert result["status"] == "ok" or (name.endswith(long) and result["status"] == "truncated")
    assert result["usage"]["input_tokens"] > result["usage"]["output_tokens"] > 0
