"""Calling LangChain middleware, sync or async, from steps that block."""

import asyncio
from collections.abc import Callable, Coroutine, Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.runtime import get_runtime
from langgraph.types import Command

from ...schemas.errors import InputError
from ..core.run import Run
from .state import AssistantState

Handler = Callable[[Any], Any]


@dataclass(frozen=True)
class NodeCall:
    """One run of a node: its event loop under `ainvoke`, and the commands to return with it."""

    loop: asyncio.AbstractEventLoop | None
    commands: list[Command[Any]] = field(default_factory=list[Command[Any]])


@dataclass(frozen=True)
class Question:
    """One call of the chat model, as middleware may change it."""

    chat: BaseChatModel
    messages: list[BaseMessage]
    tools: list[Any] = field(default_factory=list[Any])
    settings: dict[str, Any] = field(default_factory=dict[str, Any])


node_call: ContextVar[NodeCall] = ContextVar("rhetograph_node_call")


@contextmanager
def calling_node(loop: asyncio.AbstractEventLoop | None) -> Generator[list[Command[Any]]]:
    token = node_call.set(NodeCall(loop))
    try:
        yield node_call.get().commands
    finally:
        node_call.reset(token)


def wait_for(work: Coroutine[Any, Any, Any]) -> Any:
    """The result of `work`, on the caller's event loop if the graph runs on one."""
    if loop := node_call.get().loop:
        return asyncio.run_coroutine_threadsafe(work, loop).result()
    return asyncio.run(work)


def having(hook: str, middleware: Sequence[Any]) -> list[Any]:
    """Those that define `hook`, in its sync or its async form."""
    return [each for each in middleware if _defines(each, hook) or _defines(each, f"a{hook}")]


def call_hook(middleware: Any, hook: str, given: Any, second: Any) -> Any:
    """What the hook returns. Its async form is used under `ainvoke`, where it has one."""
    if node_call.get().loop and _defines(middleware, f"a{hook}"):
        second = partial(_on_a_thread, second) if hook.startswith("wrap_") else second
        return wait_for(getattr(middleware, f"a{hook}")(given, second))
    if not _defines(middleware, hook):
        raise InputError(
            f"The middleware {middleware.name} has only a{hook}. Use ainvoke or astream, or give "
            f"it {hook}."
        )
    return getattr(middleware, hook)(given, second)


def around_tool(run: Run[Any], handler: Handler) -> Handler:
    """`handler` inside every `wrap_tool_call`, the first outermost."""
    for each in reversed(having("wrap_tool_call", run.resources.middleware)):
        handler = partial(call_hook, each, "wrap_tool_call", second=handler)
    return handler


def wraps_model(run: Run[Any]) -> bool:
    return bool(having("wrap_model_call", run.resources.middleware))


def around_model(
    state: AssistantState, run: Run[Any], question: Question, ask: Callable[[Question], AIMessage]
) -> AIMessage:
    """The model's reply, through every `wrap_model_call`. It has not been vetted yet."""
    if not wraps_model(run):
        return ask(question)
    from langchain.agents.middleware import ModelRequest, ModelResponse

    def innermost(request: Any) -> Any:
        if request.response_format is not None:
            raise InputError(
                "A middleware set response_format, but the assistant answers in prose."
            )
        system = [request.system_message] if request.system_message else []
        choice = {"tool_choice": request.tool_choice} if request.tool_choice else {}
        settings = request.model_settings | choice
        changed = Question(request.model, [*system, *request.messages], request.tools, settings)
        return ModelResponse(result=[ask(changed)])

    handler: Handler = innermost
    for each in reversed(having("wrap_model_call", run.resources.middleware)):
        handler = partial(_model_layer, each, handler)
    system = question.messages[0] if isinstance(question.messages[0], SystemMessage) else None
    given: dict[str, Any] = {"messages": question.messages[bool(system) :], "state": state}
    request = ModelRequest(
        model=question.chat,
        system_message=system,
        tools=list(question.tools),
        runtime=get_runtime(),
        **given,
    )
    return handler(request).result[0]


def _model_layer(middleware: Any, inner: Handler, request: Any) -> Any:
    from langchain.agents.middleware import ExtendedModelResponse, ModelResponse

    commands = node_call.get().commands
    earlier = len(commands)

    def attempt(request: Any) -> Any:
        # A retry takes back the commands of the attempt before it.
        del commands[earlier:]
        return inner(request)

    response: Any = call_hook(middleware, "wrap_model_call", request, attempt)
    if isinstance(response, ExtendedModelResponse):
        if (command := response.command) and (command.goto or command.resume or command.graph):
            raise InputError(f"The command of {middleware.name} can only update. Use jump_to.")
        commands += [command] if command else []
        response = response.model_response
    if isinstance(response, AIMessage):
        response = ModelResponse(result=[response])
    if [isinstance(each, AIMessage) for each in getattr(response, "result", ())] != [True]:
        raise InputError(
            f"{middleware.name}.wrap_model_call must give the assistant one AIMessage."
        )
    return response


def _defines(middleware: Any, method: str) -> bool:
    from langchain.agents.middleware import AgentMiddleware

    return getattr(type(middleware), method) is not getattr(AgentMiddleware, method)


async def _on_a_thread(handler: Handler, request: Any) -> Any:
    # One of its own: each layer waits for the next, and together they could drain a shared pool.
    pool = ContextThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(pool.submit(handler, request))
    finally:
        pool.shutdown(wait=False)
