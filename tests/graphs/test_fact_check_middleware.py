import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import FactCheckMiddleware
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from support.chatting import THREAD
from support.counting import CHECKER, by_shared_words, council

ASKED = {"messages": ["How many shops?"]}
WRONG, RIGHT = "Mill Street has 90 shops.", "Mill Street has 41 shops."


@pytest.fixture(autouse=True)
def _relevance(monkeypatch):
    by_shared_words(monkeypatch)


def agent(model, checker=CHECKER, sources=(council,), **options):
    middleware = FactCheckMiddleware(sources=sources, model=ScriptedModel(checker), **options)
    return create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())


@pytest.mark.parametrize("content", [WRONG, [{"type": "text", "text": WRONG}]])
def test_a_refuted_answer_is_annotated(content):
    result = agent(ScriptedModel(default=AIMessage(content))).invoke(ASKED, THREAD)
    _, said = result["messages"]
    assert said.text == (
        f"{WRONG}\n\nFact check:\n\nClaim: “{WRONG}” Refuted. 1 source refutes it.\n"
        f"Refutes: “{RIGHT}” (Council report)"
    )
    [claim] = result["fact_check"]["claims"]
    assert result["fact_check"]["text"][claim["start"] : claim["end"]] == claim["quote"]
    assert (result["fact_check"]["status"], result["fact_check"]["usage"]["calls"]) == ("ok", 2)


@pytest.mark.parametrize("way", ["sync", "async"])
def test_an_answer_that_is_sent_back_can_be_mended_in_the_sources_words(way):
    graph = agent(ScriptedModel({"<verdicts>": RIGHT}, default=WRONG), on_refuted="retry")
    result = (
        graph.invoke(ASKED, THREAD) if way == "sync" else asyncio.run(graph.ainvoke(ASKED, THREAD))
    )
    _, draft, request, said = result["messages"]
    assert ("Refuted" in draft.text, RIGHT in request.text, "Supported" in said.text) == (True,) * 3
    assert (result["fact_check"]["retried"], "fact_check_retried" in result) == (True, False)


def test_an_answer_goes_back_once_in_each_run():
    model = ScriptedModel(default=WRONG)
    graph = agent(model, on_refuted="retry")
    for calls in (2, 4):
        assert "Refuted" in graph.invoke(ASKED, THREAD)["messages"][-1].text
        assert len(model.calls) == calls


def test_only_the_agents_own_words_are_streamed_as_tokens():
    parts = agent(ScriptedModel(default=WRONG)).stream(
        ASKED, THREAD, stream_mode="messages", subgraphs=True
    )
    assert [part.text for _, (part, _) in parts] == [WRONG]


@pytest.mark.parametrize(
    ("said", "note"), [("Hello!", ""), ("Oak Street has 7 shops.", "Unverified")]
)
def test_what_is_not_refuted_is_not_sent_back(said, note):
    _, last = agent(ScriptedModel(default=said), on_refuted="retry").invoke(ASKED, THREAD)[
        "messages"
    ]
    assert note in last.text if note else last.text == said


def down(query):
    raise ConnectionError


@pytest.mark.parametrize(
    "fault", [{"sources": [down]}, {"sources": [council, down]}, {"checker": {"": "Hm."}}]
)
def test_a_failure_never_reads_as_a_pass(fault):
    result = agent(ScriptedModel(default=RIGHT), **fault).invoke(ASKED, THREAD)
    assert result["fact_check"]["status"] == "partial"
    assert "The check is incomplete" in result["messages"][-1].text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "nothing to search"),
        ({"evidence": "gone"}, "gone"),
        ({"sources": [council], "on_refuted": "retyr"}, "'retry'"),
    ],
)
def test_bad_arguments_are_refused_at_once(options, cause):
    with pytest.raises(InputError, match=cause):
        FactCheckMiddleware(**options)
