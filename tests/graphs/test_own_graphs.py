"""Steps and whole graphs inside a `StateGraph` of the user's own."""

import asyncio
from dataclasses import dataclass
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from rhetograph.graphs import as_node, build
from rhetograph.nodes.fallacy import warm_up
from rhetograph.nodes.stance import vote
from rhetograph.schemas import FallacyOptions, FallacyResult, InputError
from support.chatting import SUMMARY, router
from support.fakes import obliging
from support.walking import NEW, OLD, THREAD


def in_a_row(state, *nodes, context=None):
    builder = StateGraph(state, context_schema=context).add_sequence(nodes)
    return builder.add_edge(START, next(iter(builder.nodes))).compile(InMemorySaver())


@dataclass
class Context:
    model: Any
    taxonomy: str
    user: str = "theirs"


@pytest.mark.parametrize("kind", [Context, FallacyOptions, dict])
def test_steps_take_their_options_from_any_context(kind):
    def shorten(state):
        return {"restatement": "In short."}

    model = obliging()
    steps = (warm_up.warm_up, shorten, warm_up.analyze, warm_up.classify)
    graph = in_a_row(warm_up.WarmUpState, *steps, context=None if kind is dict else kind)
    context = kind(model=model, taxonomy="logic")
    state = asyncio.run(graph.ainvoke({"text": OLD}, THREAD, context=context))
    assert (state["status"], state["label"], len(state["rounds"])) == ("ok", "ad_populum", 3)
    sent = [message.text for message in model.calls[-1]]
    assert "In short." in sent and "No fallacy" not in sent[-1]


def test_steps_bring_their_fields_and_fan_outs_run_in_one_node():
    class Post(TypedDict):
        text: str
        thesis: str

    graph = in_a_row(Post, vote.list_voters, vote.vote, vote.tally, vote.decide)
    graph.invoke({"text": OLD, "thesis": "It works."}, THREAD, context={"model": obliging()})
    state = graph.get_state(THREAD).values
    assert (state["label"], state["tally"]) == ("for", {"for": 4})


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"text": OLD}, "needs `restatement`"), ({"text": " "}, "text: it is empty")],
)
def test_a_step_names_what_it_lacks(given, cause):
    with pytest.raises(InputError, match=cause):
        in_a_row(warm_up.WarmUpState, warm_up.analyze).invoke(
            given, THREAD, context={"model": obliging()}
        )


class Plain(TypedDict, total=False):
    post: str
    topic: str
    status: int
    fallacy: dict
    stance_direct: dict


class Modelled(BaseModel):
    post: str
    topic: str
    status: int
    fallacy: dict | None = None
    stance_direct: dict | None = None


@pytest.mark.parametrize("state", [Plain, Modelled])
@pytest.mark.parametrize("asynchronously", [False, True])
def test_two_graphs_run_side_by_side_and_write_only_their_keys(state, asynchronously):
    model, builder = obliging(), StateGraph(state)
    builder.add_node("one", as_node(build("fallacy_cot", model=model), "post", "fallacy"))
    builder.add_node(as_node("stance_direct", input="post", model=model))
    graph = builder.add_edge(START, "one").add_edge(START, "stance_direct").compile(InMemorySaver())
    given = {"post": OLD, "topic": "tonics", "status": 200}
    end = (
        asyncio.run(graph.ainvoke(given, THREAD)) if asynchronously else graph.invoke(given, THREAD)
    )
    assert (end.pop("fallacy")["label"], end.pop("stance_direct")["label"]) == ("ad_populum", "for")
    assert end == given
    assert "one:reason" in graph.get_graph(xray=True).nodes


def test_a_graph_inside_streams_what_its_steps_write():
    graph = in_a_row(Plain, as_node("fallacy_warm_up", "post", "fallacy", model=obliging()))
    events = graph.stream({"post": OLD}, THREAD, subgraphs=True)
    updates = {node: update for _, event in events for node, update in event.items()}
    assert all(updates.values()) and updates["warm_up"]["restatement"]
    assert updates["fallacy_warm_up"]["fallacy"].keys() == FallacyResult.model_fields.keys()


def test_inputs_can_be_mapped_and_a_missing_key_is_named():
    model, given = obliging(), {"post": OLD, "topic": "It works."}
    node = as_node("stance_direct", {"text": "post", "thesis": "topic"}, model=model)
    assert in_a_row(Plain, node).invoke(given, THREAD)["stance_direct"]["thesis"] == "It works."
    with pytest.raises(InputError, match="Did you mean 'post'"):
        in_a_row(Plain, as_node("stance_direct", "posts", model=model)).invoke(given, THREAD)


def test_under_messages_it_reads_the_users_last_and_can_reply():
    model = obliging()
    graph = in_a_row(
        MessagesState, as_node("fallacy_zero_shot", "messages", "messages", model=model)
    )
    for text in (NEW, [{"type": "text", "text": OLD}]):
        messages = graph.invoke({"messages": [("user", text)]}, THREAD)["messages"]
    assert [each.type for each in messages] == ["human", "ai"] * 2
    assert messages[-1].text.startswith(f"1. Ad populum: “{OLD}”")
    assert NEW not in model.calls[-1][-1].text


def test_the_assistant_adds_only_its_own_messages():
    graph = in_a_row(MessagesState, as_node("assistant", "messages", "messages", model=router()))
    for _ in range(2):
        messages = graph.invoke({"messages": [("user", "Hello!")]}, THREAD)["messages"]
    assert [each.text for each in messages] == ["Hello!", SUMMARY] * 2
