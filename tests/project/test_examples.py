"""The scripts in examples/, run as they are on a scripted server."""

import json
import runpy

import pytest

from rhetograph.models import ScriptedModel
from support import ROOT
from support.chatting import relayed, router
from support.counting import CHECKER, by_shared_words
from support.server import completion


@pytest.fixture
def example(server, monkeypatch, capsys):
    monkeypatch.setenv("RHETOGRAPH_MODEL", "openai:local")

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_a_graph_as_a_node(example, server):
    def respond(request):
        judged = request["messages"][-1]["content"].rpartition("<text>")[2]
        return "Ad hominem" if "clown" in judged else "No fallacy"

    server.respond = respond
    first, second = example("as_a_node.py").splitlines()
    assert first.startswith("ask for a rewrite (ad_hominem)")
    assert second.startswith("publish (no_fallacy)")


def test_an_agent_with_the_tools(example, server):
    analyst = relayed(router())

    def respond(request):
        last = request["messages"][-1]
        if "tools" not in request:
            return analyst(request)
        if last["role"] == "tool":
            return f"I read: {last['content']}"
        arguments = json.dumps({"text": last["content"].partition(": ")[2]})
        function = {"name": "classify_fallacy", "arguments": arguments}
        return completion(None, tool_calls=[{"id": "1", "type": "function", "function": function}])

    server.respond = respond
    printed = example("agent_with_tools.py", "openai:local")
    assert printed.startswith("classify_fallacy ran fallacy_fused: ok\nI read: 1. Ad populum")


def test_a_fact_checked_agent(example, server, cli, monkeypatch):
    def agent(messages):
        return f"Mill Street has {41 if '<verdicts>' in messages[-1].text else 90} shops."

    by_shared_words(monkeypatch)
    assert cli("library", "add", "town", ROOT / "examples" / "library").code == 0
    server.respond = relayed(ScriptedModel(CHECKER, default=agent))
    printed = example("fact_checked_agent.py", "openai:local")
    assert printed.startswith("Mill Street has 41 shops.\n\nFact check:")
    assert printed.endswith("Sent back: True. ['supported']\n")


def test_a_review_step_asks_only_when_unsure(example, server, monkeypatch):
    asked_before = []

    def person(prompt):
        asked_before.append(len(server.requests))
        return "false_authority"

    monkeypatch.setattr("builtins.input", person)
    server.script("Hmm.")
    assert example("review_step.py").endswith("false_authority, decided by the person\n")
    assert asked_before == [len(server.requests)]
    tokens = [{"token": "Ad populum", "logprob": 0.0, "top_logprobs": []}]
    server.script(completion("Ad populum", logprobs=tokens))
    sure = example("review_step.py", "Everyone I know buys it, so it must work.")
    assert sure == "ad_populum, decided by the model\n"
