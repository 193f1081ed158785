"""A program written against the first release keeps working. The surface may only grow."""

import json
import runpy
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from released import scene, surface
from released.scene import ARTICLE, MODEL, POPULAR

from rhetograph.graphs import as_tool, build
from rhetograph.models import ScriptedModel

RELEASED = json.loads((scene.HERE / "fixtures/surface.json").read_text())
THREAD = {"configurable": {"thread_id": "1"}}
MODULES = {
    "evals.benchmarks.batch": ["speed", "memory", "--copies"],
    "evals.benchmarks.check_injection": ["fallacy", "disinformation", "--limit"],
    "evals.benchmarks.check_thresholds": [],
    "evals.benchmarks.retrieval": [],
}


@pytest.mark.parametrize(
    "part", ["python", "graphs", "tools", pytest.param("mcp", marks=pytest.mark.slow)]
)
def test_nothing_is_lost(part):
    assert not (lost := list(surface.lost(RELEASED[part], getattr(surface, part)()))), lost


def test_no_command_or_flag_is_lost(cli):
    assert not (lost := list(surface.lost(RELEASED["commands"], surface.commands(cli)))), lost


@pytest.mark.parametrize(
    ("change", "breaks"),
    [
        ({"new": {"default": "1"}}, False),
        ({"a": {"default": "1", "choices": [1, 2, 3], "maximum": 9}}, False),
        ({"a": {"default": "2", "choices": [1, 2]}}, True),
        ({"a": {"default": "1", "choices": [1]}}, True),
        ({"a": {"default": "1", "choices": [1, 2], "maximum": 4}}, True),
        ({"a": {"choices": [1, 2]}}, True),
        ({surface.REQUIRED: ["new"]}, True),
    ],
)
def test_only_an_addition_passes(change, breaks):
    was = {surface.REQUIRED: [], "a": {"default": "1", "choices": [1, 2], "maximum": 5}}
    assert bool(list(surface.lost(was, was | change))) == breaks


def test_a_copied_langgraph_json_finds_every_graph():
    # The server looks in the module's `__dict__`, so a lazy `__getattr__` wouldn't do.
    served = vars(import_module("rhetograph.graphs.served"))
    assert [served[name].name for name in RELEASED["graphs"]] == list(RELEASED["graphs"])


def test_an_installed_script_finds_its_entry_point():
    assert callable(import_module("rhetograph.interfaces.cli").main)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("module", MODULES)
def test_a_documented_module_runs(module, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [module, "--help"])
    with pytest.raises(SystemExit) as stop:
        runpy.run_module(f"rhetograph.{module}", run_name="__main__")
    shown = capsys.readouterr().out
    assert not stop.value.code
    assert all(word in shown for word in ["--help", *MODULES[module]])


@pytest.mark.parametrize("module", ["evals.benchmarks.embedded", "retrieval.starter_vectors"])
def test_a_documented_module_is_a_command(module):
    # Neither is run: the first imports torch, and the second rewrites the shipped vectors.
    source = Path(find_spec(f"rhetograph.{module}").origin).read_text()
    assert '__name__ == "__main__"' in source


def test_the_state_has_the_last_calls_rounds():
    model = ScriptedModel(default="ad_populum")
    graph = build("fallacy_warm_up", model=model, checkpointer=InMemorySaver())
    graph.invoke({"text": "It rained."}, THREAD)
    result = graph.invoke({"text": POPULAR}, THREAD, context={"transcript": True})
    rounds = graph.get_state(THREAD).values["rounds"]
    assert [each["step"] for each in rounds] == ["warm_up", "analyze", "classify"]
    assert rounds == result["transcript"]
    assert rounds[0].keys() >= {"step", "model", "messages", "reply", "status", "cached", "usage"}


def test_check_streams_a_finding_and_then_its_reason(server):
    server.respond = scene.answer
    options = {"checks": ["fallacy"], "detector": "fallacy_definitions"}
    graph = build("check", model=MODEL, **options)
    events = [e for _, e in graph.stream({"text": POPULAR}, stream_mode="custom", subgraphs=True)]
    [found] = [event["finding"] for event in events if "finding" in event]
    [explained] = [event["explained"] for event in events if "explained" in event]
    assert (found["quote"], found["label"]) == (POPULAR, "ad_populum")
    assert explained == found | {"explanation": "It leans on a crowd."} != found


def test_a_graph_is_a_node_that_ignores_its_parents_context():
    class Comment(TypedDict, total=False):
        text: str
        status: str
        label: str | None
        confidence: float | None
        analysis: str

    class Context(TypedDict):
        model: str

    inner = build("fallacy_warm_up", model=ScriptedModel(default="ad_populum"))
    builder = StateGraph(Comment, context_schema=Context).add_node("classify", inner)
    graph = builder.add_edge(START, "classify").compile(InMemorySaver())
    given = {"text": POPULAR, "analysis": "The parent's own."}
    result = graph.invoke(given, THREAD, context={"model": "the parent's own"})
    assert result == given | {"status": "ok", "label": "ad_populum", "confidence": None}


def test_a_tool_gives_the_whole_result_as_its_artifact():
    tool = as_tool("fallacy_zero_shot", model=ScriptedModel(default="ad_populum"))
    call = {"type": "tool_call", "id": "1", "name": tool.name, "args": {"text": ARTICLE}}
    artifact = tool.invoke(call).artifact
    assert artifact.keys() >= set(RELEASED["graphs"]["fallacy_zero_shot"]["result"])
    assert (artifact["scheme"], artifact["label"]) == ("fallacy_zero_shot", "ad_populum")
