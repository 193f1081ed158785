"""The assistant's steps: decide, run the tools, answer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.graph.message import add_messages

from ...models.backends.plain import call_options
from ...schemas.assistant import AssistantInput, AssistantOptions, AssistantResult
from ...schemas.errors import InputError
from ...schemas.outputs import RoundDict, UsageDict
from ...schemas.results import Round, Usage
from ...schemas.state.base import Json, State
from ..core.run import Run
from ..core.steps import Step, step
from ..core.task import Task
from .closing import has_sources, only_failures
from .compose import speak, with_calls
from .history import prompt_for, resolved
from .routing import FACTS, brings_text, choose
from .streamed_reply import StreamedReply, ToolsRefusedError
from .thread import ANALYSES, Thread, result_of, text_of
from .toolbox import host_tools, refusal, run_call

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

ASSISTANT = Task(name="assistant", input=AssistantInput, result=AssistantResult)

_CALLS_A_STEP = 8
_NO_TEXT = "Paste a text or a link, and I'll check its reasoning."
_NO_FACTS = "I can't tell you whether that is true. For that, look for a primary source."

# The five tools, under the options of a call.
Analysts = Callable[[Run[AssistantOptions]], "list[BaseTool]"]


class AssistantState(State):
    """`rounds` and `warnings` are those of the present turn."""

    messages: Annotated[list[AnyMessage], add_messages]
    # The label that routed this turn. It is None while the model calls tools by itself.
    intent: str | None
    # The option of that name, which routers can't see.
    max_steps: int
    usage: UsageDict | None
    transcript: list[RoundDict] | None


@step()
def prepare(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    said = [message for message in state["messages"] if message.type != "system"]
    if not said or not isinstance(said[-1], HumanMessage):
        raise InputError(
            "The assistant needs a user's message last, as in "
            '{"messages": [{"role": "user", "content": "…"}]}.'
        )
    host_tools(run.options.tools)
    cleared = dict.fromkeys(["intent", "rounds", "warnings", "usage", "transcript"])
    return cleared | {"max_steps": run.options.max_steps}


def call_model(analysts: Analysts) -> Step[AssistantState]:
    """The model answers or calls tools. Where it can't or won't, this step adds no message."""

    def act(state: AssistantState, run: Run[AssistantOptions]) -> Json:
        thread, hosted = Thread.of(state["messages"]), host_tools(run.options.tools)
        chat = _bound(run, lambda: [*analysts(run), *hosted])
        if chat is None or not text_of(thread.now.question).strip():
            return {}
        prompt = prompt_for(thread, run, calling=True, searches=bool(hosted))
        reply = StreamedReply(run, chat, prompt)
        try:
            if not brings_text(thread):
                return {"messages": [speak(thread, run, reply)]}
            # Some servers ignore tools, and their model's opinion must not pass for an analysis.
            list(reply.sentences(streaming=False))
        except ToolsRefusedError:
            run.warn("The server turned a request with tools down, so labels were used.")
            return {}
        return {"messages": [with_calls(reply)]} if reply.tool_calls else {}

    return step(name="call_model")(act)


@step()
def route(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    thread = Thread.of(state["messages"])
    if not text_of(thread.now.question).strip():
        return {"intent": "reply"}
    intent, calls = choose(thread, run)
    return {"intent": intent, "messages": [AIMessage("", tool_calls=calls)] if calls else []}


def run_tools(analysts: Analysts) -> Step[AssistantState]:
    def act(state: AssistantState, run: Run[AssistantOptions]) -> Json:
        thread = Thread.of(state["messages"])
        tools = {tool.name: tool for tool in [*analysts(run), *host_tools(run.options.tools)]}
        calls = thread.now.calls[-1].tool_calls

        def answer_call(call: ToolCall) -> ToolMessage:
            if call["name"] in ANALYSES and "text" in call["args"]:
                text = resolved(call["args"]["text"], thread)
                call = {**call, "args": call["args"] | {"text": text}}
            return run_call(call, tools)

        with ContextThreadPoolExecutor(_CALLS_A_STEP) as pool:
            answers = list(pool.map(answer_call, calls[:_CALLS_A_STEP]))
        cause = f"At most {_CALLS_A_STEP} tools can be called at once."
        return {"messages": answers + [refusal(call, cause) for call in calls[_CALLS_A_STEP:]]}

    return step(name="run_tools")(act)


@step()
def answer(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    """Answer from what is known by now, with no tool on offer."""
    thread, about_facts = Thread.of(state["messages"]), state["intent"] == FACTS
    turn, reply, opening = thread.now, None, ""
    if state["intent"] is None:
        run.warn("The model was stopped at max_steps rounds of tool calls.")
    if not text_of(turn.question).strip():
        opening = _NO_TEXT
    elif about_facts and not has_sources(turn):
        opening = _NO_FACTS
    elif not only_failures(turn):
        prompt = prompt_for(thread, run, calling=False, searches=False)
        chat = run.model.chat_model()
        reply = StreamedReply(run, chat.bind(**call_options(chat)), prompt)
    return {"messages": [speak(thread, run, reply, opening=opening, about_facts=about_facts)]}


@step()
def finish(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    results = [result_of(each) for each in Thread.of(state["messages"]).now.attempts]
    rounds = [Round.model_validate(each).model_dump(mode="json") for each in state["rounds"] or ()]
    used = [each["usage"] for each in (*rounds, *results) if each]
    warnings = [warning for result in results for warning in result.get("warnings", ())]
    return {
        "warnings": list(dict.fromkeys([*warnings, *(state["warnings"] or ())])),
        "usage": Usage.total(Usage(**each) for each in used).model_dump(),
        "rounds": rounds,
        "transcript": rounds if run.options.transcript else None,
    }


def _bound(
    run: Run[AssistantOptions], tools: "Callable[[], list[BaseTool]]"
) -> Runnable[Any, Any] | None:
    """The chat model with the tools on offer, if it can call any."""
    chat = run.model.chat_model()
    # A Hugging Face pipeline accepts tools, and then ignores them.
    in_process = run.model.name.startswith("hf:") or "skip_prompt" in call_options(chat)
    if run.options.tool_calling == "off" or in_process:
        return None
    try:
        return chat.bind_tools(tools())
    except NotImplementedError:
        return None
