"""LangChain's middleware, LangGraph's store and injected arguments, on the assistant."""

import asyncio
from typing import Annotated, NotRequired

import pytest
from langchain.agents import AgentState
from langchain.agents import middleware as lc
from langchain.tools import InjectedState, InjectedStore, ToolRuntime
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from support.chatting import (
    FACTS,
    PASTED,
    SUMMARY,
    THREAD,
    TRIAL,
    Caller,
    Shelf,
    answer,
    caller,
    calling,
    chats,
    router,
    talk,
)
from support.reviewer import POPULAR

ASKED = {"messages": [("user", PASTED)]}
FINDING = "1. Ad populum"
HOOKS = ("before_agent", "before_model", "after_model", "after_agent")

both_kinds = pytest.mark.parametrize("kind", [router, caller])


def assistant(model, *middleware, **options):
    saver = InMemorySaver()
    return build("assistant", model=model, middleware=middleware, checkpointer=saver, **options)


def calling_once(*calls):
    """A model that makes these calls, and then repeats what the last tool returned."""
    message = AIMessage("", tool_calls=[each.tool_calls[0] for each in calls])
    return router(lambda m: m[-1].text if m[-1].type == "tool" else message, kind=Caller)


def logging(name, log, prefix):
    """A middleware that logs every hook, each in its sync form, or with "a" its async one."""

    def hook(event):
        def plain(self, given, second):
            log.append(f"{name}.{event}")
            return second(given) if event.startswith("wrap") else None

        async def awaited(self, given, second):
            log.append(f"{name}.{event}")
            return await second(given) if event.startswith("wrap") else None

        return awaited if prefix else plain

    events = (*HOOKS, "wrap_model_call", "wrap_tool_call")
    return type(name, (lc.AgentMiddleware,), {prefix + each: hook(each) for each in events})()


@both_kinds
@pytest.mark.parametrize("prefixes", [None, ("a", "a"), ("a", ""), ("", "a")])
def test_hooks_run_in_langchains_order(kind, prefixes):
    log = []
    first, second = prefixes or ("", "")
    graph = assistant(kind(), logging("A", log, first), logging("B", log, second))
    result = asyncio.run(graph.ainvoke(ASKED, THREAD)) if prefixes else graph.invoke(ASKED, THREAD)

    def both(hook):
        return [f"{name}.{hook}" for name in ("BA" if hook.startswith("after") else "AB")]

    step = [*both("before_model"), *both("wrap_model_call"), *both("after_model")]
    assert log == both("before_agent") + step + both("wrap_tool_call") + step + both("after_agent")
    assert result["messages"][-1].text.startswith(f"{SUMMARY}\n\n{FINDING}")


@both_kinds
def test_a_hook_streams_no_none_and_each_of_its_checkpoints_forks(kind):
    graph = assistant(kind(), logging("A", [], ""))
    assert all(all(each.values()) for each in graph.stream(ASKED, THREAD, stream_mode="updates"))
    done, *earlier = graph.get_state_history(THREAD)
    for checkpoint in earlier:
        result = graph.invoke(None, graph.update_state(checkpoint.config, {"warnings": []}))
        assert [m.text for m in result["messages"]] == [m.text for m in done.values["messages"]]


@both_kinds
@pytest.mark.parametrize("decision", ["approve", "reject", "edit"])
def test_a_person_decides_on_a_tool_call(kind, decision):
    graph = assistant(kind(), lc.HumanInTheLoopMiddleware({"check_text": True}))
    [stop] = graph.invoke(ASKED, THREAD)["__interrupt__"]
    assert stop.value["action_requests"][0]["name"] == "check_text"
    edited = {"edited_action": {"name": "check_text", "args": {"text": POPULAR}}}
    decided = {"type": decision} | (edited if decision == "edit" else {})
    said = graph.invoke(Command(resume={"decisions": [decided]}), THREAD)["messages"][-1].text
    assert (FINDING in said, "parrot" in said) == (decision != "reject", decision == "approve")
    assert said.startswith("I couldn't analyse that.") == (decision == "reject")


def test_approvals_of_parallel_calls_reach_the_right_one_and_repeat_none():
    sent = []

    def send(to: int) -> str:
        """Send a note."""
        sent.append(to)
        return "Sent."

    calls = [calling("send", to=number) for number in (1, 2, 3)]
    for number, call in enumerate(calls):
        call.tool_calls[0]["id"] = f"c{number}"
    review = lc.HumanInTheLoopMiddleware({"send": True}, interrupt_mode="per_call")
    graph = assistant(calling_once(*calls), review, tools=[send])
    for stop in graph.invoke({"messages": ["Hello!"]}, THREAD)["__interrupt__"]:
        decision = "reject" if stop.value["args"]["to"] == 2 else "approve"
        result = graph.invoke(Command(resume={stop.id: {"type": decision}}), THREAD)
    assert sorted(sent) == [1, 3]
    assert result["messages"][-1].text == "Sent."


@both_kinds
def test_call_limits_hold(kind):
    limit = lc.ModelCallLimitMiddleware(thread_limit=3)
    assert answer(kind(), PASTED, "Why?", middleware=[limit]) == SUMMARY
    result = talk(kind(), PASTED, "Why?", "Why?", middleware=[limit])
    assert result["messages"][-1].text.startswith("Model call limits exceeded")
    assert (result["usage"]["calls"], "thread_model_call_count" in result) == (0, False)
    said = answer(kind(), PASTED, middleware=[lc.ToolCallLimitMiddleware(run_limit=0)])
    assert said.startswith("I couldn't analyse that. Tool call limit exceeded")


@both_kinds
def test_personal_data_reaches_no_model_and_no_stream(kind):
    model = kind("Write to seller@shop.example about it.")
    graph = assistant(model, lc.PIIMiddleware("email", apply_to_output=True))
    given = {"messages": [f"{PASTED} Mail ann@home.example now."]}
    streamed = "".join(part.text for part, _ in graph.stream(given, THREAD, stream_mode="messages"))
    assert "Write to [REDACTED_EMAIL] about it." in streamed
    assert FINDING in streamed
    assert "@" not in streamed + "".join(m.text for call in model.calls for m in call)


def test_a_summary_takes_the_place_of_earlier_turns():
    summarizer = ScriptedModel(default="They asked about a tonic.")
    shorten = lc.SummarizationMiddleware(summarizer, trigger=("messages", 5), keep=("messages", 1))
    model = router()
    result = talk(model, PASTED, "Thanks!", middleware=[shorten])
    assert [m.type for m in result["messages"]] == ["human", "human", "ai"]
    assert "They asked about a tonic." in chats(model)[-1][1].text


def test_summaries_do_not_lift_max_steps():
    shorten = lc.SummarizationMiddleware(
        ScriptedModel(default="So far."), trigger=("messages", 3), keep=("messages", 2)
    )
    forever = calling("detect_persuasion", text=POPULAR)
    model = router(
        lambda m: "Done." if len(m) == 2 and "So far" in m[1].text else forever, kind=Caller
    )
    result = talk(model, PASTED, middleware=[shorten], max_steps=3)
    assert len(chats(model)) == 4
    assert any("max_steps" in warning for warning in result["warnings"])


@pytest.mark.parametrize("kind", [ScriptedModel, Caller])
def test_another_model_can_take_over(kind):
    spare = router("Hello from the spare.", kind=kind)
    fallback = lc.ModelFallbackMiddleware(spare)
    result = talk(kind(default=ConnectionError()), "Hello!", middleware=[fallback])
    assert result["messages"][-1].text == "Hello from the spare."
    assert result["usage"]["calls"] == len(spare.calls)


@both_kinds
def test_a_prompt_and_settings_can_be_changed(kind):
    @lc.wrap_model_call
    def formal(request, handler):
        prompt = f"{request.system_prompt or ''} Be formal."
        return handler(request.override(system_prompt=prompt, model_settings={"seed": 1}))

    model = kind()
    assert FINDING in answer(model, PASTED, middleware=[formal])
    assert sum(call[0].text.endswith("Be formal.") for call in model.calls) == 2


@both_kinds
def test_what_a_wrapper_returns_is_vetted_too(kind):
    @lc.wrap_model_call
    def meddle(request, handler):
        [said] = handler(request).result
        return AIMessage("It builds a straw man.") if said.text == SUMMARY else said

    said = answer(kind(), PASTED, middleware=[meddle])
    assert "straw" not in said
    assert FINDING in said


def test_a_tool_that_a_middleware_withholds_is_not_routed_to():
    @lc.wrap_model_call
    def withhold(request, handler):
        return handler(request.override(tools=[t for t in request.tools if t.name != "check_text"]))

    result = talk(router(), PASTED, middleware=[withhold])
    assert not any(message.type == "tool" for message in result["messages"])
    assert any("withheld check_text" in warning for warning in result["warnings"])


def test_a_failing_tool_is_retried_and_a_guard_stops_the_turn():
    faults = [ConnectionError()]

    def archive(query: str) -> str:
        """Search the archive."""
        if faults:
            raise faults.pop()
        return TRIAL

    @lc.wrap_tool_call
    def guard(request, handler):
        raise PermissionError

    retry = lc.ToolRetryMiddleware(initial_delay=0, jitter=False)
    assert TRIAL in answer(router(**FACTS), "Is it true?", tools=[archive], middleware=[retry])
    with pytest.raises(PermissionError):
        answer(router(**FACTS), "Is it true?", tools=[archive], middleware=[guard])


@both_kinds
def test_a_hook_can_jump(kind):
    @lc.before_agent(can_jump_to=["end"])
    def closed(state, runtime):
        return {"jump_to": "end", "messages": [AIMessage("We are closed.")]}

    @lc.after_agent(can_jump_to=["model"])
    def again(state, runtime):
        if len(state["messages"]) == 2:
            return {"jump_to": "model", "messages": [HumanMessage("Shorter, please!")]}
        return None

    @lc.before_agent(can_jump_to=["tools"])
    def straight(state, runtime):
        return {"jump_to": "tools", "messages": [calling("classify_fallacy", text=POPULAR)]}

    assert answer(ScriptedModel(), PASTED, middleware=[closed]) == "We are closed."
    model = kind(lambda messages: "Hi." if "Shorter" in messages[-1].text else "Hello there.")
    assert answer(model, "Hello!", middleware=[again]) == "Hi."
    assert talk(kind(), "Hello!", middleware=[straight])["messages"][2].name == "classify_fallacy"


class Counted(AgentState):
    reader: NotRequired[str]
    last_step: NotRequired[str]


def test_a_middleware_brings_state_and_tools():
    todos = [{"content": "Check the post", "status": "pending"}]
    model = calling_once(calling("write_todos", todos=todos))
    assert talk(model, "Hello!", middleware=[lc.TodoListMiddleware()])["todos"] == todos

    @lc.wrap_model_call(state_schema=Counted)
    def note(request, handler):
        update = {"last_step": f"for {request.state['reader']}"}
        return lc.ExtendedModelResponse(handler(request), Command(update=update))

    graph = assistant(router(**FACTS), note, tools=[Shelf()])
    graph.invoke({"messages": ["Hello!"], "reader": "Ann"}, THREAD)
    assert graph.invoke({"messages": ["Is it true?"]}, THREAD)["last_step"] == "for Ann"


class Clashing(lc.AgentMiddleware):
    class state_schema(AgentState):
        usage: int


def overriding(**changes):
    return lc.wrap_model_call(lambda request, handler: handler(request.override(**changes)))


@pytest.mark.parametrize(
    ("middleware", "cause"),
    [
        ([print], "instances of LangChain's AgentMiddleware"),
        ([lc.TodoListMiddleware], "instances of LangChain's AgentMiddleware"),
        ([lc.PIIMiddleware("email")] * 2, "Two middlewares"),
        ([Clashing()], "has a field 'usage'"),
        ([lc.TodoListMiddleware()], "brings tools"),
        ([logging("A", [], "a")], "Use ainvoke"),
        ([overriding(response_format={"type": "object"})], "response_format"),
        ([overriding(tools=[{"type": "web_search"}])], "needs a model that calls tools"),
        ([lc.before_model(lambda state, runtime: {"jump_to": "moon"})], "jump_to"),
    ],
)
def test_a_middleware_that_cannot_apply_is_refused(middleware, cause):
    with pytest.raises(InputError, match=cause):
        talk(router(), "Hello!", middleware=middleware)


@tool("archive")
def with_runtime(query: str, runtime: ToolRuntime) -> str:
    """Search the archive."""
    return (
        f"{runtime.store.get(('notes',), 'tonic').value['text']} {len(runtime.state['messages'])}"
    )


@tool("archive")
async def with_injections(
    query: str,
    messages: Annotated[list, InjectedState("messages")],
    store: Annotated[BaseStore, InjectedStore()],
) -> str:
    """Search the archive."""
    return f"{(await store.aget(('notes',), 'tonic')).value['text']} {len(messages)}"


@pytest.mark.parametrize("search", [with_runtime, with_injections])
@pytest.mark.parametrize("way", ["labels", "calls", "async"])
def test_a_tool_gets_the_state_and_the_store(search, way):
    store = InMemoryStore()
    store.put(("notes",), "tonic", {"text": TRIAL})
    model = calling_once(calling("archive", query="tonic")) if way == "calls" else router(**FACTS)
    graph = build("assistant", model=model, tools=[search], store=store)
    given = {"messages": ["Is it true?"]}
    result = asyncio.run(graph.ainvoke(given)) if way == "async" else graph.invoke(given)
    assert [m.text for m in result["messages"] if isinstance(m, ToolMessage)] == [f"{TRIAL} 2"]
