"""A chat thread of format 1 carries on from each of its checkpoints, as if it had stopped there."""

import shutil

import pytest
from released import scene

from rhetograph.graphs import build
from rhetograph.interfaces.chat_threads import open_threads
from support.chatting import SUMMARY, caller

THREAD = {"configurable": {"thread_id": "tonic"}}


@pytest.fixture
def saver(home):
    shutil.copytree(scene.HERE / "fixtures/home/chats", home / "chats")
    with open_threads() as threads:
        yield threads.saver


@pytest.mark.parametrize("edited", [False, True])
def test_a_turn_that_stopped_midway_carries_on(saver, edited):
    model = caller()
    graph = build("assistant", model=model, checkpointer=saver)
    done, *earlier = graph.get_state_history(THREAD)
    assert {"call_model", "run_tools", "finish"} <= {each.next[0] for each in earlier}
    for checkpoint in earlier:
        model.calls.clear()
        messages, config = checkpoint.values["messages"], checkpoint.config
        before = len(checkpoint.values["rounds"]) + sum(
            each.artifact["usage"]["calls"] for each in messages if each.type == "tool"
        )
        if edited:
            config = graph.update_state(config, {"warnings": []})
        result = graph.invoke(None, config)
        assert [each.type for each in result["messages"]] == ["human", "ai", "tool", "ai"]
        assert result["messages"][: len(messages)] == messages
        assert result["messages"][-1].text.startswith(SUMMARY[:19])
        assert result["usage"]["calls"] == before + len(model.calls)
        assert not any("max_steps" in warning for warning in result["warnings"])
    assert graph.get_state(done.config).values["usage"]["calls"] > 2


def test_the_caveats_of_such_a_turn_become_its_warnings(saver):
    graph = build("assistant", model=caller(), checkpointer=saver)
    stopped = saver.get_tuple(graph.get_state(THREAD).parent_config)
    stopped.checkpoint["channel_values"]["caveats"] = ["The answer was cut off."]
    config = saver.put(stopped.parent_config, stopped.checkpoint, stopped.metadata, {})
    assert "The answer was cut off." in graph.invoke(None, config)["warnings"]
    assert graph.invoke({"messages": ["Thanks!"]}, THREAD)["warnings"] == []
