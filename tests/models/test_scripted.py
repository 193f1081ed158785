import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from rhetograph.graphs import build, get_tools
from rhetograph.models import ScriptedModel
from support.chatting import router
from support.reviewer import POPULAR

CALL = AIMessage(
    "", tool_calls=[{"name": "classify_fallacy", "args": {"text": POPULAR}, "id": None}]
)


@pytest.mark.parametrize("way", ["sync", "async"])
def test_an_agent_can_be_tested_with_scripted_tool_calls(way):
    model = ScriptedModel({"Ad populum": "It leans on a crowd.", "Edit": CALL})
    agent, given = create_agent(model, get_tools(model=router())), {"messages": ["Edit my draft."]}
    result = agent.invoke(given) if way == "sync" else asyncio.run(agent.ainvoke(given))
    _, call, returned, said = result["messages"]
    assert returned.tool_call_id == call.tool_calls[0]["id"]
    assert (returned.artifact["label"], said.text) == ("ad_populum", "It leans on a crowd.")


@pytest.mark.parametrize(("calls_tools", "first"), [(False, "route"), (True, "call_model")])
def test_the_assistant_offers_it_tools_only_if_told_to(calls_tools, first):
    model = ScriptedModel({"Pick what": "reply"}, default="Hello.", calls_tools=calls_tools)
    result = build("assistant", model=model, transcript=True).invoke({"messages": ["Hi!"]})
    assert (result["transcript"][0]["step"], result["messages"][-1].text) == (first, "Hello.")
