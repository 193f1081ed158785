"""LangChain's agent middleware as nodes and state of the assistant's graph."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NotRequired, Required, get_args, get_origin

from langchain_core.runnables import RunnableConfig
from langgraph.channels import BinaryOperatorAggregate
from langgraph.runtime import get_runtime
from langgraph.types import Command
from pydantic import BaseModel, create_model
from typing_extensions import TypedDict

from ..nodes.assistant.state import AssistantState
from ..nodes.assistant.wrapping import call_hook, calling_node, having
from ..nodes.core.fields import fields_of
from ..schemas.errors import InputError, unknown
from ..schemas.state.base import Json
from .core.binding import Binding, Node
from .core.graph import Builder

HOOKS = ("before_agent", "before_model", "after_model", "after_agent")

_JUMPS = ("model", "tools", "end")


class HostingNode(Node):
    """A node whose tools and middleware may be async, and may return commands."""

    def __init__(self, node: Node, channels: Mapping[str, object]) -> None:
        super().__init__(node.get_name(), node.invoke)
        self._channels = channels

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        with calling_node(None) as commands:
            return self._with(super().invoke(input), commands)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        with calling_node(asyncio.get_running_loop()) as commands:
            return self._with(await super().ainvoke(input), commands)

    def _with(self, update: Any, commands: list[Command[Any]]) -> Any:
        """A field with no reducer takes one value a step, so the last command's wins."""
        kept: list[Command[Any]] = []
        written: set[str] = set()
        for command in reversed(commands):
            if isinstance(values := command.update, dict):
                command = replace(command, update={k: values[k] for k in values.keys() - written})
                written |= {
                    name
                    for name in values
                    if not isinstance(self._channels.get(name), BinaryOperatorAggregate)
                }
            kept.insert(0, command)
        return [*([Command(update=update)] if update else []), *kept] if kept else update


def new_builder(binding: Binding) -> Builder:
    """An empty graph whose state, input and result also have the fields of the middleware."""
    middleware = binding.resources.middleware
    if not middleware:
        return Builder(binding, AssistantState)
    _check(middleware)
    added, own = dict[str, Any](), fields_of(AssistantState)
    for each in middleware:
        fields = dict(fields_of(each.state_schema))
        for name in ("messages", "structured_response"):
            fields.pop(name, None)
        for name in fields.keys() & own.keys():
            raise InputError(f"The assistant has a field {name!r}, as {each.name} has. Rename it.")
        added |= fields
    task = binding.scheme.task
    task = replace(
        task, input=_with(task.input, added, "input"), result=_with(task.result, added, "output")
    )
    state: Any = TypedDict("AssistantState", own | added, total=False)  # pyright: ignore
    builder = Builder(replace(binding, scheme=replace(binding.scheme, task=task)), state)
    # A call clears the inputs that it omits, and a middleware's must last from turn to turn.
    builder.binding = binding
    return builder


def add_hooks(builder: Builder, hook: str) -> list[str]:
    """Add a node for each middleware that has `hook`. Gives their names, in the order they run."""
    chosen = having(hook, builder.binding.resources.middleware)
    nodes = [_node(each, hook) for each in (chosen[::-1] if hook.startswith("after") else chosen)]
    for node in nodes:
        builder.add_node(node.get_name(), HostingNode(node, builder.channels))
    return [node.get_name() for node in nodes]


def _node(middleware: Any, hook: str) -> Node:
    def act(state: Json) -> Any:
        update = call_hook(middleware, hook, state, get_runtime()) or {}
        if not isinstance(update, dict):
            return update
        if update.get("jump_to") not in (None, *_JUMPS):
            raise unknown("jump_to", update["jump_to"], _JUMPS)
        return {"jump_to": None} | update

    return Node(f"{middleware.name}.{hook}", act)


def _check(middleware: Sequence[Any]) -> None:
    from langchain.agents.middleware import AgentMiddleware

    names: list[str] = []
    for each in middleware:
        if not isinstance(each, AgentMiddleware):
            raise InputError(f"Give instances of LangChain's AgentMiddleware, unlike {each!r}.")
        if each.name in names:
            raise InputError(f"Two middlewares are named {each.name}. Give each one once.")
        names.append(each.name)
        # LangChain's own only repeat, for a deprecated stream, what their hooks do.
        modules = [getattr(factory, "func", factory).__module__ for factory in each.transformers]
        if not all(module.startswith("langchain.") for module in modules):
            raise InputError(f"{each.name} has stream transformers, which the assistant can't run.")


def _with(schema: type[BaseModel], fields: Json, side: str) -> type[BaseModel]:
    """`schema`, with the fields that `OmitFromSchema` doesn't keep from that side."""
    shown: Json = {}
    for name, hint in fields.items():
        hint = get_args(hint)[0] if get_origin(hint) in (Required, NotRequired) else hint
        if not any(getattr(mark, side, None) is True for mark in getattr(hint, "__metadata__", ())):
            shown[name] = (Any, None)
    return create_model(schema.__name__, __base__=schema, **shown)
