"""The chat assistant, which uses the other graphs as tools."""

from typing import TYPE_CHECKING, Literal

from langchain_core.messages import AIMessage
from langgraph.graph import END, START

from ..nodes.assistant import steps
from ..nodes.assistant.steps import ASSISTANT, AssistantState
from ..nodes.assistant.thread import Thread
from ..nodes.core.run import Run
from ..schemas.assistant import AssistantOptions
from ..schemas.options.base import ModelOptions
from .core.binding import Binding
from .core.graph import Builder
from .core.scheme import Scheme
from .tools import get_tools

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

_PASSED_ON = (*ModelOptions.model_fields, "taxonomy", "store", "engine")


def _analysts(run: Run[AssistantOptions]) -> "list[BaseTool]":
    named = run.options.model_fields_set
    options = {name: getattr(run.options, name) for name in _PASSED_ON if name in named}
    return get_tools(
        example_store=run.resources.example_store, prompts=run.resources.prompts, **options
    )


def _after_model(state: AssistantState) -> Literal["run_tools", "finish", "route"]:
    last = state["messages"][-1]
    if not isinstance(last, AIMessage):
        return "route"
    return "run_tools" if last.tool_calls else "finish"


def _after_route(state: AssistantState) -> Literal["run_tools", "answer"]:
    return "run_tools" if isinstance(state["messages"][-1], AIMessage) else "answer"


def _after_tools(state: AssistantState) -> Literal["call_model", "answer"]:
    rounds = len(Thread.of(state["messages"]).now.calls)
    more = state.get("intent") is None and rounds < state.get("max_steps", 0)
    return "call_model" if more else "answer"


def _wire(binding: Binding) -> Builder:
    builder = Builder(binding, AssistantState)
    deciding = (steps.prepare, steps.call_model(_analysts), steps.route)
    for step in (*deciding, steps.run_tools(_analysts), steps.answer, steps.finish):
        builder.add_node(step.spec.name, binding.node(step.spec))
    builder.add_edge(START, "prepare").add_edge("prepare", "call_model")
    builder.add_conditional_edges("call_model", _after_model)
    builder.add_conditional_edges("route", _after_route)
    builder.add_conditional_edges("run_tools", _after_tools)
    return builder.add_edge("answer", "finish").add_edge("finish", END)


CHAT = Scheme(
    name="assistant",
    summary="Chat about a text or a link, with the other graphs as tools.",
    source="Ours",
    task=ASSISTANT,
    options=AssistantOptions,
    calls="1 or 2 a message, and those of the analyses that it runs",
    wire=_wire,
)

SCHEMES = (CHAT,)
