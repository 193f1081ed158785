"""LangGraph's builder and compiled graph, with typed results and safe edits."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from threading import Event
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import StateUpdate
from pydantic import BaseModel

from ...models.scope import ABANDONED
from ...schemas.state.base import Json
from .binding import Binding
from .editing import is_misspelt, is_settled, placed, refusing
from .history import History, at, due, earlier, unbroken
from .streaming import atrimmed, cuts_updates, trimmed
from .subgraphs import has_subgraph, pausing, recast

OutputT = TypeVar("OutputT")
Supersteps = Sequence[Sequence[StateUpdate]]


class Builder(StateGraph[Any, Any, Any, Any]):
    """An empty graph over `state`, with the scheme's input, options and result as its schemas."""

    def __init__(self, binding: Binding, state: type) -> None:
        options, task = binding.scheme.options, binding.scheme.task
        super().__init__(state, options, input_schema=task.input, output_schema=task.result)
        self.binding = binding

    def compile(self, *args: Any, **kwargs: Any) -> "Graph[Any]":
        return recast(super().compile(*args, **kwargs), Graph)


class Graph(CompiledStateGraph[Any, Any, Any, Any], Generic[OutputT]):
    """A compiled LangGraph whose result is a dict of type `OutputT`."""

    if TYPE_CHECKING:
        # LangGraph types a result as Any, unless the call asks for its version 2.
        @overload
        def invoke(  # pyright: ignore[reportOverlappingOverload]
            self,
            input: Any,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = ...,
            output_keys: None = None,
            version: Literal["v1"] = ...,
            **kwargs: Any,
        ) -> OutputT: ...
        @overload
        def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any: ...
        def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        @overload
        async def ainvoke(  # pyright: ignore[reportOverlappingOverload]
            self,
            input: Any,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = ...,
            output_keys: None = None,
            version: Literal["v1"] = ...,
            **kwargs: Any,
        ) -> OutputT: ...
        @overload
        async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any: ...
        async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        def batch(self, inputs: list[Any], config: Any = None, **kwargs: Any) -> list[OutputT]: ...
        async def abatch(
            self, inputs: list[Any], config: Any = None, **kwargs: Any
        ) -> list[OutputT]: ...

    def stream(self, input: Any, *args: Any, **kwargs: Any) -> Any:
        stream = super(Graph, pausing(self, kwargs)).stream
        return self._streamed(stream, trimmed, (self._whole(input), *args), kwargs)

    async def astream(self, input: Any, config: Any = None, **kwargs: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Cancelling a task doesn't stop the threads of its steps, so they are told."""
        left = Event()
        graph = pausing(self, kwargs).with_config(configurable={ABANDONED: left})
        stream = super(Graph, graph).astream
        try:
            arguments = (self._whole(input), config)
            async with aclosing(self._streamed(stream, atrimmed, arguments, kwargs)) as parts:
                async for part in parts:
                    yield part
        finally:
            left.set()

    def bulk_update_state(self, config: RunnableConfig, supersteps: Supersteps) -> RunnableConfig:
        with refusing():
            if update := self._own_edit(config, supersteps):
                history = [self.get_state(config)]
                while self._looks_back(update, history) and (older := earlier(config, history)):
                    history.append(self.get_state(older))
                config, supersteps = self._placed(config, update, history)
            return super().bulk_update_state(config, supersteps)

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Supersteps
    ) -> RunnableConfig:
        with refusing():
            if update := self._own_edit(config, supersteps):
                history = [await self.aget_state(config)]
                while self._looks_back(update, history) and (older := earlier(config, history)):
                    history.append(await self.aget_state(older))
                config, supersteps = self._placed(config, update, history)
            return await super().abulk_update_state(config, supersteps)

    def get_context_jsonschema(self) -> Json | None:
        schema = super().get_context_jsonschema()
        return schema and schema | {"properties": _OptionNames(schema["properties"])}

    @property
    def binding(self) -> Binding:
        """Its scheme, and what it was built with."""
        assert isinstance(self.builder, Builder)
        return self.builder.binding

    def _streamed(
        self, stream: Callable[..., Any], trim: Callable[..., Any], args: Any, call: Json
    ) -> Any:
        if not cuts_updates(call, self.output_channels):
            return stream(*args, **call)
        return trim(stream(*args, **call | {"output_keys": None}), self.output_channels)

    def _whole(self, given: Any) -> Any:
        """An omitted input is None, or a reused thread would fill it from an earlier call."""
        given = dict(given) if isinstance(given, BaseModel) else given
        if not isinstance(given, dict):
            return given
        return (
            dict.fromkeys(self.binding.scheme.task.input.model_fields.keys() - {"messages"}) | given
        )

    def _own_edit(self, config: RunnableConfig, supersteps: Supersteps) -> StateUpdate | None:
        """The one edit of this graph's own state, if that is what `supersteps` is."""
        path = config.get("configurable", {}).get("checkpoint_ns") or ""
        node = path.rpartition("|")[2].partition(":")[0]
        if has_subgraph(self, node) or [len(updates) for updates in supersteps] != [1]:
            return None
        update = StateUpdate(*supersteps[0][0])
        return update if isinstance(update.values, dict) and update.as_node != "__input__" else None

    def _looks_back(self, update: StateUpdate, history: History) -> bool:
        # A conversation has no status, and runs its nodes many times over.
        is_redone = update.as_node and "status" in self.builder.channels
        return bool(is_redone) or is_settled(history[0], self.binding.scheme)

    def _placed(
        self, config: RunnableConfig, update: StateUpdate, history: History
    ) -> tuple[RunnableConfig, Supersteps]:
        scheme, state = self.binding.scheme, self.builder.state_schema
        checkpoint, update = placed(update, unbroken(history), scheme, state)
        # Where different branches join, LangGraph asks which one the edit is from. Any will do.
        joined = sorted(source for source, to in self.builder.edges if {to} == due(checkpoint))
        if update.as_node is None and len(joined) > 1:
            update = update._replace(as_node=joined[0])
        return (config if checkpoint is history[0] else at(config, checkpoint.config)), [[update]]


class _OptionNames(dict[str, Any]):
    """LangGraph's server silently drops the options that aren't `in` here.

    A misspelt one must get through, to be refused. Other keys may be meant for other graphs.
    """

    def __contains__(self, name: object) -> bool:
        return name in self.keys() or is_misspelt(str(name), self.keys())
