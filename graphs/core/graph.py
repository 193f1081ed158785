"""LangGraph's builder and compiled graph, with typed results and safe edits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import StateSnapshot, StateUpdate
from pydantic import BaseModel

from ...schemas.state.base import Json
from .binding import Binding
from .editing import is_misspelt, placed

OutputT = TypeVar("OutputT")
Supersteps = Sequence[Sequence[StateUpdate]]


class Builder(StateGraph[Any, Any, Any, Any]):
    """An empty graph over `state`, with the scheme's input, options and result as its schemas."""

    def __init__(self, binding: Binding, state: type) -> None:
        options, task = binding.scheme.options, binding.scheme.task
        super().__init__(state, options, input_schema=task.input, output_schema=task.result)
        self.binding = binding

    def compile(self, *args: Any, **kwargs: Any) -> "Graph[Any]":
        # As `Pregel.copy` does it.
        parts = vars(super().compile(*args, **kwargs))
        return Graph(**{key: value for key, value in parts.items() if key != "__orig_class__"})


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
        return super().stream(self._whole(input), *args, **kwargs)

    def astream(self, input: Any, *args: Any, **kwargs: Any) -> Any:
        return super().astream(self._whole(input), *args, **kwargs)

    def bulk_update_state(self, config: RunnableConfig, supersteps: Supersteps) -> RunnableConfig:
        return super().bulk_update_state(config, self._placed(supersteps, self.get_state(config)))

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Supersteps
    ) -> RunnableConfig:
        before = await self.aget_state(config)
        return await super().abulk_update_state(config, self._placed(supersteps, before))

    def get_context_jsonschema(self) -> Json | None:
        schema = super().get_context_jsonschema()
        return schema and schema | {"properties": _OptionNames(schema["properties"])}

    @property
    def binding(self) -> Binding:
        """Its scheme, and what it was built with."""
        assert isinstance(self.builder, Builder)
        return self.builder.binding

    def _whole(self, given: Any) -> Any:
        """An omitted input is None, or a reused thread would fill it from an earlier call."""
        given = dict(given) if isinstance(given, BaseModel) else given
        if not isinstance(given, dict):
            return given
        return (
            dict.fromkeys(self.binding.scheme.task.input.model_fields.keys() - {"messages"}) | given
        )

    def _placed(self, supersteps: Supersteps, before: StateSnapshot) -> Supersteps:
        if [len(updates) for updates in supersteps] != [1]:
            return supersteps
        update = StateUpdate(*supersteps[0][0])
        update = placed(update, before, self.binding.scheme, self.builder.channels)
        # Where different branches join, LangGraph asks which one the edit is from. Any will do.
        joined = sorted(source for source, to in self.builder.edges if (to,) == before.next)
        if update.as_node is None and len(joined) > 1:
            update = update._replace(as_node=joined[0])
        return [[update]]


class _OptionNames(dict[str, Any]):
    """LangGraph's server silently drops the options that aren't `in` here.

    A misspelt one must get through, to be refused. Other keys may be meant for other graphs.
    """

    def __contains__(self, name: object) -> bool:
        return name in self.keys() or is_misspelt(str(name), self.keys())
