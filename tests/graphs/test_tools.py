import asyncio
import json

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from rhetograph.graphs import as_tool, catalogue, get_tools
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError, ModelError
from support.chatting import SUMMARY, THREAD, Caller, calling, router
from support.fakes import Hf, obliging
from support.reviewer import ARTICLE, POPULAR, SPANS

CALLS = {
    "check_text": ({"text": ARTICLE}, "check", f"“{POPULAR}”"),
    "classify_fallacy": ({"text": POPULAR}, "fallacy_fused", "1. Ad populum"),
    "classify_stance": ({"text": POPULAR, "topic": "tonics"}, "stance_vote", "Stance: for"),
    "detect_persuasion": ({"text": POPULAR}, "persuasion_multitask", "1. Attack on reputation"),
    "detect_disinformation": ({"text": POPULAR}, "disinformation_pcot", "not the facts"),
}

both_ways = pytest.mark.parametrize("way", ["sync", "async"])


def run(way, graph, given):
    return (
        graph.invoke(given, THREAD) if way == "sync" else asyncio.run(graph.ainvoke(given, THREAD))
    )


def call(tool, **arguments):
    return tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": arguments})


def tool_named(name, model=None, **options):
    return next(t for t in get_tools(model=model or router(), **options) if t.name == name)


@both_ways
def test_all_five_run_at_once_in_a_tool_node(way):
    graph = StateGraph(MessagesState).add_node("tools", ToolNode(get_tools(model=router())))
    calls = [{"name": name, "args": args, "id": name} for name, (args, *_) in CALLS.items()]
    graph = graph.add_edge(START, "tools").compile(InMemorySaver())
    _, *answers = run(way, graph, {"messages": [AIMessage("", tool_calls=calls)]})["messages"]
    assert [answer.name for answer in answers] == list(CALLS)
    for answer, (_, scheme, words) in zip(answers, CALLS.values(), strict=True):
        assert (answer.status, answer.artifact["scheme"]) == ("success", scheme)
        assert words in answer.text
        assert len(answer.text) < 1000
        catalogue[scheme].task.result.model_validate_json(json.dumps(answer.artifact))


@pytest.mark.parametrize(
    ("name", "use", "scheme"),
    [
        ("classify_stance", {}, "stance_direct"),
        ("detect_disinformation", {}, "disinformation_direct"),
        ("classify_stance", {"classify_stance": "stance_vote"}, "stance_vote"),
    ],
)
def test_a_small_embedded_model_gets_the_scheme_that_dev_rows_chose(name, use, scheme):
    tool = tool_named(name, router(kind=Hf), use=use)
    assert call(tool, **CALLS[name][0]).artifact["scheme"] == scheme


def test_the_default_model_decides_the_schemes_and_needs_no_key_for_that(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("RHETOGRAPH_MODEL", "openai:gpt-5.4-mini")
    assert len(get_tools(rule="weighted")) == 5
    monkeypatch.delenv("RHETOGRAPH_MODEL")
    with pytest.raises(InputError, match="rule"):
        get_tools(rule="weighted")


@both_ways
def test_an_agent_corrects_its_arguments(way):
    def act(messages):
        last = messages[-1]
        if not isinstance(last, ToolMessage):
            return calling("classify_stance", text=POPULAR)
        if last.status == "error" and "needs a topic or a thesis" in last.text:
            return calling("classify_stance", text=POPULAR, topic="tonics")
        return f"The tool says: {last.text}"

    agent = create_agent(
        Caller(default=act), get_tools(model=router()), checkpointer=InMemorySaver()
    )
    messages = run(way, agent, {"messages": [("user", "Which side?")]})["messages"]
    assert [m.status for m in messages if isinstance(m, ToolMessage)] == ["error", "success"]
    assert messages[-1].text.startswith("The tool says: Stance: for")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("classify_fallacy", {}, "text: Field required"),
        ("classify_fallacy", {"text": " "}, "empty"),
        ("classify_fallacy", {"text": "a" * 100_001}, "100,000"),
        ("classify_fallacy", {"text": POPULAR, "focus": ["nobody"]}, "Quote it exactly"),
        ("classify_fallacy", {"text": POPULAR, "model": "openai:other"}, "model: Extra"),
        ("classify_fallacy", {"text": "https://news.example/a"}, "only a link"),
        ("check_text", {}, "Give a text or a url"),
        ("check_text", {"url": "http://intranet.example/"}, "private or loopback"),
        ("check_text", {"url": "file:///notes.txt"}, "http:// or https://"),
    ],
    ids=range(9),
)
def test_bad_arguments_come_back_as_a_short_error(name, arguments, cause, site):
    model = router()
    answer = call(tool_named(name, model), **arguments)
    assert (answer.status, answer.artifact) == ("error", None)
    assert cause in answer.text
    assert len(answer.text) < 300
    assert model.calls == site == []


@pytest.mark.parametrize("argument", ["url", "text"])
def test_a_link_is_fetched(argument, site):
    answer = call(tool_named("check_text"), **{argument: "https://news.example/a"})
    assert (answer.artifact["text"], len(site)) == (ARTICLE, 1)


def test_a_path_is_never_opened(tmp_path):
    (path := tmp_path / "notes.txt").write_text(ARTICLE)
    answer = call(tool_named("check_text"), text=str(path))
    assert (answer.status, answer.artifact) == ("error", None) and "isn't read" in answer.text


@pytest.mark.parametrize("name", ["classify_stance", "detect_persuasion", "detect_disinformation"])
def test_a_failure_reads_as_one(name):
    answer = call(tool_named(name, ScriptedModel(default="Hmm.")), **CALLS[name][0])
    assert answer.text.startswith("No verdict: the model's reply could not be read.")
    assert answer.artifact["label"] is None


def test_a_check_that_failed_in_part_gives_no_clean_bill():
    answer = call(tool_named("check_text", router(analyses={SPANS: "Hmm."})), text=ARTICLE)
    assert "The persuasion check is incomplete" in answer.text
    assert "No persuasion" not in answer.text


def test_the_text_stays_short_however_many_the_findings():
    text = "\n\n".join(f"{POPULAR} So says stall {n}." for n in range(30))
    answer = call(tool_named("check_text"), text=text)
    assert len(answer.artifact["findings"]) == 30
    assert "18 more findings" in answer.text
    assert len(answer.text) < 2500


def test_a_broken_model_raises():
    with pytest.raises(ModelError, match="connect"):
        call(tool_named("detect_persuasion", ScriptedModel(default=ConnectionError())), text="Hi.")


def test_another_graph_and_options_can_be_chosen():
    tool = tool_named(
        "classify_fallacy",
        obliging(),
        use={"classify_fallacy": "fallacy_premises"},
        variant=2,
        explain=True,
    )
    result = call(tool, text=POPULAR).artifact
    assert (result["scheme"], result["explanation"]) == ("fallacy_premises", "Some words.")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"use": {"classify_falacy": "fallacy_cot"}}, "Did you mean 'classify_fallacy'"),
        ({"use": {"classify_fallacy": "stance_cot"}}, "needs a fallacy graph"),
        ({"explian": True}, "Did you mean 'explain'"),
    ],
)
def test_a_bad_choice_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        get_tools(**options)


@pytest.mark.parametrize("name", catalogue)
def test_every_graph_makes_a_tool_that_offers_only_its_input(name):
    function = convert_to_openai_tool(as_tool(name))["function"]
    assert function["name"] == name
    assert catalogue[name].summary in function["description"]
    arguments = function["parameters"]["properties"]
    assert all(argument["description"] for argument in arguments.values())
    assert not arguments.keys() & {"model", "path", "base_url"}


def test_the_assistant_is_a_tool_too():
    answer = call(as_tool("assistant", model=router()), text=f"Can I trust this?\n{ARTICLE}")
    assert answer.text.startswith(SUMMARY)
