"""The assistant's steps: decide, run the tools, answer."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolCall

from ...models.backends.plain import call_options
from ...models.scripted import ScriptedModel
from ...retrieval.sources.opening import open_sources
from ...schemas.assistant import AssistantInput, AssistantOptions, AssistantResult
from ...schemas.errors import InputError
from ...schemas.results import Round, Usage
from ...schemas.state.base import Json
from ..core.fields import fields_of
from ..core.run import Run
from ..core.steps import Step, step
from ..core.task import Task
from .asker import Asker
from .closing import is_muted
from .compose import ToolsRefusedError, speak, with_calls
from .facts import Facts
from .history import check_instructions, prompt_for, resolved
from .routing import FACTS, brings_text, choose
from .state import AssistantState
from .streamed_reply import StreamedReply
from .thread import ANALYSES, NEEDS_A_QUESTION, Thread, result_of, text_of
from .tool_calls import refusal, run_calls
from .toolbox import hosted
from .wrapping import Question

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

ASSISTANT = Task(name="assistant", input=AssistantInput, result=AssistantResult)

_CALLS_A_STEP = 8

# Our tools, under the options of a call.
Analysts = Callable[[Run[AssistantOptions]], "list[BaseTool]"]


@step()
def prepare(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    said = [message for message in state["messages"] or () if message.type != "system"]
    if not said or not isinstance(said[-1], HumanMessage):
        raise InputError(NEEDS_A_QUESTION)
    check_instructions(Thread.of(state["messages"]))
    open_sources(run.options.evidence)
    hosted(run)
    cleared = dict.fromkeys(name for name in fields_of(AssistantState) if name != "messages")
    return cleared | {"max_steps": run.options.max_steps}


def call_model(analysts: Analysts) -> Step[AssistantState]:
    """The model answers or calls tools. Where it can't or won't, this step sets `by_labels`."""

    def reply_to(state: AssistantState, run: Run[AssistantOptions]) -> AIMessage | None:
        thread, chat = Thread.of(state["messages"]), run.model.chat_model()
        if not _calls_tools(chat, run):
            return _without_tools(run)
        if not text_of(thread.now.question).strip():
            return None
        facts = Facts.of(thread, run)
        prompt = prompt_for(thread, run, calling=True, searches=bool(facts.searchers))
        reply = StreamedReply(state, run, Question(chat, prompt, [*analysts(run), *hosted(run)]))
        if brings_text(thread) or facts.is_unchecked:
            # Some servers ignore tools, and their model's opinion must not pass for an analysis.
            list(reply.sentences(streaming=False))
        else:
            with suppress(ToolsRefusedError):
                return speak(facts, run, reply)
        if reply.tools_refused:
            run.warn("The server turned a request with tools down, so labels were used.")
            return _without_tools(run)
        return with_calls(reply) if reply.tool_calls else None

    def act(state: AssistantState, run: Run[AssistantOptions]) -> Json:
        said = reply_to(state, run)
        taken = {"steps": (state["steps"] or 0) + 1, "intent": None}
        return taken | ({"messages": [said], "by_labels": False} if said else {"by_labels": True})

    return step(name="call_model")(act)


def route(analysts: Analysts) -> Step[AssistantState]:
    """The model picks a label, and code makes the tool calls that serve it."""

    def act(state: AssistantState, run: Run[AssistantOptions]) -> Json:
        thread = Thread.of(state["messages"])
        if not text_of(thread.now.question).strip():
            return {"intent": "reply"}
        intent, calls = choose(thread, Asker(state, run, [*analysts(run), *hosted(run)]))
        return {"intent": intent, "messages": [AIMessage("", tool_calls=calls)] if calls else []}

    return step(name="route")(act)


def run_tools(analysts: Analysts) -> Step[AssistantState]:
    """Answer the pending tool calls, or the one that a branch was sent as `call_id`."""

    def act(state: AssistantState, run: Run[AssistantOptions]) -> Json:
        thread = Thread.of(state["messages"])
        pending = thread.now.pending
        own = [call for call in pending if state.get("call_id") in (None, call["id"])]
        calls = [_with_pasted_text(call, thread) for call in own if call in pending[:_CALLS_A_STEP]]
        answers = run_calls(calls, [*analysts(run), *hosted(run)], run) if calls else []
        if _is_format_1(state):
            run.rounds.clear()
        cause = f"At most {_CALLS_A_STEP} tools can be called at once."
        answers += [refusal(call, cause) for call in own if call in pending[_CALLS_A_STEP:]]
        return {"messages": answers}

    return step(name="run_tools")(act)


@step()
def answer(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    """Answer from what is known by now, with no tool on offer."""
    thread, reply = Thread.of(state["messages"]), None
    facts = Facts.of(thread, run, labelled=state["intent"] == FACTS)
    if state["intent"] is None:
        run.warn("The model was stopped at max_steps rounds of tool calls.")
    if text_of(thread.now.question).strip() and not is_muted(facts):
        prompt = prompt_for(thread, run, calling=False, searches=False)
        reply = StreamedReply(state, run, Question(run.model.chat_model(), prompt))
    return {"messages": [speak(facts, run, reply)]}


@step()
def finish(state: AssistantState, run: Run[AssistantOptions]) -> Json:
    turn = Thread.of(state["messages"]).now
    results = [result_of(each) for each in (*turn.attempts, *turn.verifications)]
    rounds = [Round.model_validate(each).model_dump(mode="json") for each in state["rounds"] or ()]
    used = [each["usage"] for each in (*rounds, *(results if _is_format_1(state) else ())) if each]
    warnings = [warning for result in results for warning in result.get("warnings", ())]
    return {
        "warnings": [*warnings, *(state["caveats"] or ())],
        "usage": Usage.total(Usage(**each) for each in used).model_dump(),
        "rounds": rounds,
        "transcript": rounds if run.options.transcript else None,
    }


def _is_format_1(state: AssistantState) -> bool:
    """Such a turn counts its tools' usage from their results, as its rounds lack their calls."""
    return state["max_steps"] is None


def _calls_tools(chat: BaseChatModel, run: Run[AssistantOptions]) -> bool:
    # A Hugging Face pipeline accepts tools, and then ignores them.
    in_process = run.model.name.startswith("hf:") or "skip_prompt" in call_options(chat)
    if run.options.tool_calling == "off" or in_process:
        return False
    if isinstance(chat, ScriptedModel) and type(chat).bind_tools is ScriptedModel.bind_tools:
        return chat.calls_tools
    return type(chat).bind_tools is not BaseChatModel.bind_tools


def _without_tools(run: Run[AssistantOptions]) -> None:
    for each in run.resources.middleware:
        if getattr(each, "tools", None):
            raise InputError(
                f"The middleware {each.name} brings tools, and {run.model.name} calls none here. "
                "Use a model that calls tools, with tool_calling='auto', or leave it out."
            )


def _with_pasted_text(call: ToolCall, thread: Thread) -> ToolCall:
    if call["name"] not in ANALYSES or "text" not in call["args"]:
        return call
    return {**call, "args": call["args"] | {"text": resolved(call["args"]["text"], thread)}}
