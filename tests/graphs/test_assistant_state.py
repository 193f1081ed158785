"""The assistant's rounds, its checkpoints, and what its options reach."""

import pytest
from langchain_core.documents import Document
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build
from support.chatting import (
    FACTS,
    PASTED,
    SUMMARY,
    THREAD,
    TRIAL,
    Caller,
    Shelf,
    caller,
    calling,
    chats,
    relayed,
    router,
    talk,
)
from support.reviewer import ARTICLE, POPULAR

both_kinds = pytest.mark.parametrize("kind", [router, caller])


def started(model, message=PASTED, **options):
    """A graph that has answered `message`, and its checkpoints from the first to the last."""
    graph = build("assistant", model=model, checkpointer=InMemorySaver(), **options)
    graph.invoke({"messages": [HumanMessage(message)]}, THREAD)
    return graph, list(graph.get_state_history(THREAD))[::-1]


def twice(messages):
    """Two calls at once, and then an answer."""
    if isinstance(messages[-1], ToolMessage):
        return SUMMARY
    names = ("check_text", "detect_persuasion")
    return AIMessage("", tool_calls=[calling(n, text=ARTICLE).tool_calls[0] for n in names])


def parallel():
    return router(twice, kind=Caller)


@pytest.mark.parametrize("kind", [router, caller, parallel])
def test_every_model_call_is_a_round_once(kind):
    model = kind()
    graph, history = started(model, transcript=True)
    state = history[-1].values
    asked = sorted(call[-1].text for call in model.calls)
    assert len(asked) > 4
    assert sorted(each["messages"][-1]["content"] for each in state["transcript"]) == asked
    assert state["rounds"] == state["transcript"]
    assert state["usage"]["calls"] == len(asked)
    assert state["usage"]["input_tokens"] == sum(
        len(message.text.split()) for call in model.calls for message in call
    )
    model.calls.clear()
    later = graph.invoke({"messages": [HumanMessage("Thanks!")]}, THREAD)
    assert len(later["transcript"]) == later["usage"]["calls"] == len(model.calls)


def test_a_transcript_is_kept_out_of_the_messages_unless_asked_for():
    model = router()
    state = started(model)[1][-1].values
    assert (state["transcript"], state["messages"][2].artifact["transcript"]) == (None, None)
    assert len(state["rounds"]) == len(model.calls)


@pytest.mark.parametrize("kind", [router, caller, parallel])
def test_every_checkpoint_can_be_forked_and_written_back(kind):
    graph, history = started(kind())
    done = history[-1].values
    for checkpoint in history[:-1]:
        forks = [checkpoint.config, graph.update_state(checkpoint.config, {"warnings": []})]
        if checkpoint.values["messages"]:
            forks.append(graph.update_state(checkpoint.config, checkpoint.values))
        for fork in forks:
            result = graph.invoke(None, fork)
            assert [m.text for m in result["messages"]] == [m.text for m in done["messages"]]
            assert result["usage"]["calls"] == done["usage"]["calls"], checkpoint.next


@both_kinds
def test_an_edited_tool_call_is_the_one_that_runs(kind):
    graph, history = started(kind())
    [before] = [each for each in history if each.next == ("run_tools",)]
    edit = calling("classify_fallacy", text=POPULAR)
    edit.id = before.values["messages"][-1].id
    result = graph.invoke(None, graph.update_state(before.config, {"messages": [edit]}))
    assert [m.name for m in result["messages"] if m.type == "tool"] == ["classify_fallacy"]


@both_kinds
def test_a_tool_call_can_be_answered_by_an_edit(kind):
    graph, history = started(kind())
    [before] = [each for each in history if each.next == ("run_tools",)]
    [call] = before.values["messages"][-1].tool_calls
    own = ToolMessage("1. Straw man: my own finding.", tool_call_id=call["id"], name=call["name"])
    result = graph.invoke(None, graph.update_state(before.config, {"messages": [own]}))
    assert "my own finding" in result["messages"][-1].text
    assert "Ad populum" not in result["messages"][-1].text


@pytest.mark.parametrize("stored_as", [lambda each: each, Document.model_dump, dumpd])
def test_a_forked_turn_keeps_the_titles_of_its_sources(stored_as):
    graph, history = started(router(**FACTS), "Is it true?", tools=[Shelf()])
    [before] = [each for each in history if each.next == ("answer",)]
    found = before.values["messages"][-1]
    found.artifact = [stored_as(each) for each in Shelf().documents]
    for fork in (before.config, graph.update_state(before.config, {"messages": [found]})):
        assert graph.invoke(None, fork)["messages"][-1].text.endswith(
            f"- Clinic report 12: “{TRIAL}”"
        )


@pytest.mark.parametrize("kind", [router, caller, parallel])
@pytest.mark.parametrize("message", [PASTED, " "])
def test_no_node_streams_none(kind, message):
    graph = build("assistant", model=kind())
    events = list(graph.stream({"messages": [message]}, stream_mode="updates"))
    assert len(events) >= 5
    assert all(update for event in events for update in event.values())


def test_instructions_and_sampling_reach_every_request(server):
    server.respond = relayed(router())
    talk("openai:local", PASTED, tool_calling="off", instructions="Be {{ brief }}.", top_p=0.5)
    talk("openai:local", PASTED, instructions="Be {{ brief }}.", top_p=0.5)
    assert len(server.requests) > 8
    for request in server.requests:
        assert request["messages"][0]["content"].count("Be {{ brief }}.") == 1
        assert request["top_p"] == 0.5
    server.requests.clear()
    talk("openai:local", PASTED, top_k=7)
    assert {request["top_k"] for request in server.requests} == {7}


def test_a_folder_overrides_its_own_prompts_and_those_of_its_tools(tmp_path):
    for task, words in (
        ("assistant", "You are Rhetograph's assistant, ours."),
        ("fallacy", "Own."),
    ):
        (tmp_path / task).mkdir()
        (tmp_path / task / "system.jinja").write_text(words)
    model = router(routes={"Look": "classify_fallacy"})
    talk(model, f"Look at this post: {POPULAR}", prompts=tmp_path)
    assert chats(model)[0][0].text == "You are Rhetograph's assistant, ours."
    assert "Own." in [call[0].text for call in model.calls]
