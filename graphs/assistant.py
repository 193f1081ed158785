"""The chat assistant, which uses the other graphs as tools.

One model step is `call_model`, then `route` and `answer` where the one before gave no message.
Middleware's model hooks stand around that step, and its agent hooks around the whole turn.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START
from langgraph.types import Send

from ..nodes.assistant import steps
from ..nodes.assistant.state import AssistantState
from ..nodes.assistant.thread import Thread
from ..nodes.core.run import Run
from ..schemas.assistant import AssistantOptions
from ..schemas.options.base import ModelOptions
from ..schemas.state.base import Json
from .core.binding import Binding
from .core.graph import Builder
from .core.scheme import Scheme
from .hooks import HOOKS, HostingNode, add_hooks, new_builder
from .tools import get_tools

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

Router = Callable[[Any], str | list[Send]]

_PASSED_ON = {*ModelOptions.model_fields, "taxonomy", "store", "engine", "evidence", "corrections"}


class _Analysts:
    """Our tools under a call's options. The latest are kept, since each compiles a graph."""

    def __init__(self) -> None:
        self._latest: tuple[object, list[BaseTool]] = (None, [])

    def __call__(self, run: Run[AssistantOptions]) -> "list[BaseTool]":
        # Only what the user named, since naming a model, a store or a taxonomy chooses the engine.
        options, resources = run.options, run.resources
        named = {name: getattr(options, name) for name in _PASSED_ON & options.model_fields_set}
        # Chat models that compare as equal may still answer differently.
        model = options.model if isinstance(options.model, str) else id(options.model)
        key, latest = (model, os.environ.get("RHETOGRAPH_MODEL"), named), self._latest
        if key != latest[0]:
            given: Json = {"example_store": resources.example_store, "prompts": resources.prompts}
            given |= named | {"sources": resources.sources, "transcript": True}
            self._latest = latest = (key, get_tools(**given))
        return latest[1]


class _Routers:
    """Where a turn goes next, given the nodes of each hook."""

    def __init__(self, hooks: dict[str, list[str]], max_steps: int) -> None:
        self._hooks, self._max_steps = hooks, max_steps
        self.end = [*hooks["after_agent"], "finish"][0]
        self.model_nodes = hooks["before_model"][:1] or ["call_model", "answer"]
        self.anywhere = ["run_tools", *self.model_nodes, self.end]

    def model(self, state: AssistantState) -> str:
        return next(iter(self._hooks["before_model"]), None) or self.model_itself(state)

    def model_itself(self, state: AssistantState) -> str:
        if isinstance(state["messages"][-1], HumanMessage):
            return "call_model"
        taken = max(state.get("steps") or 0, len(Thread.of(state["messages"]).now.calls))
        more = state.get("intent") is None and taken < (state.get("max_steps") or self._max_steps)
        return "call_model" if more else "answer"

    def tools(self, state: AssistantState) -> str | list[Send]:
        """Each of several calls is a task, so that an interrupt in one repeats no other."""
        pending = Thread.of(state["messages"]).now.pending
        if len(pending) == 1:
            return "run_tools"
        return [Send("run_tools", {**state, "call_id": call["id"]}) for call in pending]

    def replied(self, state: AssistantState) -> str | list[Send]:
        return next(iter(self._hooks["after_model"]), None) or self.onward(state)

    def onward(self, state: AssistantState) -> str | list[Send]:
        called = Thread.of(state["messages"]).now.has_called
        return self.tools(state) or (self.model(state) if called else self.end)

    def after_call_model(self, state: AssistantState) -> str | list[Send]:
        passed = state.get("by_labels") or isinstance(state["messages"][-1], HumanMessage)
        return "route" if passed and not self.tools(state) else self.replied(state)

    def after_route(self, state: AssistantState) -> str | list[Send]:
        return self.replied(state) if self.tools(state) else "answer"

    def jumping(self, otherwise: Router, end: str) -> Router:
        def jump(state: Any) -> str | list[Send]:
            jumps = {"model": self.model, "tools": self.tools, "end": lambda _: end}
            wanted = jumps.get(state.get("jump_to"))
            return (wanted and wanted(state)) or otherwise(state)

        return jump


def _wire(binding: Binding) -> Builder:
    builder, analysts = new_builder(binding), _Analysts()
    deciding = (steps.prepare, steps.call_model(analysts), steps.route(analysts))
    for step in (*deciding, steps.run_tools(analysts), steps.answer, steps.finish):
        builder.add_node(step.spec.name, HostingNode(binding.node(step.spec), builder.channels))
    hooks = {hook: add_hooks(builder, hook) for hook in HOOKS}
    assert isinstance(binding.defaults, AssistantOptions)
    go = _Routers(hooks, binding.defaults.max_steps)

    replied = hooks["after_model"][:1] or go.anywhere
    builder.add_edge(START, "prepare").add_edge("finish", END)
    builder.add_edge("prepare", [*hooks["before_agent"], *go.model_nodes][0])
    builder.add_conditional_edges("call_model", go.after_call_model, ["route", *replied])
    chosen = hooks["after_model"][:1] or ["run_tools"]
    builder.add_conditional_edges("route", go.after_route, [*chosen, "answer"])
    builder.add_conditional_edges("run_tools", go.model, go.model_nodes)
    builder.add_edge("answer", [*hooks["after_model"], go.end][0])

    exits: dict[str, tuple[Router, list[str]]] = {
        "before_agent": (go.model, []),
        "before_model": (go.model_itself, ["call_model", "answer"]),
        "after_model": (go.onward, []),
        "after_agent": (lambda _: "finish", ["finish"]),
    }
    for hook, names in hooks.items():
        for name, following in zip(names, [*names[1:], None], strict=False):
            router, targets = (_always(following), [following]) if following else exits[hook]
            end = "finish" if hook == "after_agent" else go.end
            reached = list(dict.fromkeys([*targets, "run_tools", *go.model_nodes, end]))
            builder.add_conditional_edges(name, go.jumping(router, end), reached)
    return builder


def _always(node: str) -> Router:
    return lambda _: node


CHAT = Scheme(
    name="assistant",
    summary="Chat about a text or a link, with the other graphs as tools.",
    source="Ours",
    task=steps.ASSISTANT,
    options=AssistantOptions,
    calls="1 or 2 a message, and those of the analyses that it runs",
    wire=_wire,
)

SCHEMES = (CHAT,)
