"""Subgraphs whose steps can be watched and paused like those of the graph around them."""

from typing import Any, TypeVar

from langgraph.graph.state import CompiledStateGraph
from langgraph.pregel import Pregel

from ...schemas.state.base import Json

AnyGraph = CompiledStateGraph[Any, Any, Any, Any]
GraphT = TypeVar("GraphT", bound=AnyGraph)


def recast(graph: AnyGraph, kind: type[GraphT]) -> GraphT:
    """`graph` as an instance of a subclass, made as `Pregel.copy` makes one."""
    return kind(**{key: value for key, value in vars(graph).items() if key != "__orig_class__"})


class Branch(AnyGraph):
    """LangGraph streams only what a subgraph hands back. This one streams all its steps write.

    Sent `{"in_turn": [...]}`, it runs on each of those inputs, and joins the lists of them all.
    """

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        run, kwargs = super().invoke, kwargs | self._every_field
        return self._output([run(each, config, **kwargs) for each in _inputs(input)])

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        run, kwargs = super().ainvoke, kwargs | self._every_field
        return self._output([await run(each, config, **kwargs) for each in _inputs(input)])

    @property
    def _every_field(self) -> Json:
        return {"output_keys": self.stream_channels}

    def _output(self, states: list[Json]) -> Json:
        keys = [key for key in self.output_channels if any(key in state for state in states)]
        return {key: [item for state in states for item in state.get(key) or ()] for key in keys}


def _inputs(given: Any) -> list[Any]:
    return given["in_turn"] if isinstance(given, dict) and "in_turn" in given else [given]


def has_subgraph(graph: AnyGraph, node: str) -> bool:
    return node in graph.nodes and isinstance(graph.nodes[node].bound, Pregel)


def pausing(graph: GraphT, call: Json) -> GraphT:
    """`graph` with the interrupts of a call in its subgraphs too, where LangGraph sets none."""
    changed: Json = {}
    for name in (each for each in graph.nodes if has_subgraph(graph, each)):
        inner: Any = graph.nodes[name].bound
        stops = {
            f"{when}_nodes": [step for step in call.get(when) or () if step in inner.nodes]
            for when in ("interrupt_before", "interrupt_after")
        }
        if any(stops.values()):
            changed[name] = graph.nodes[name].copy({"bound": inner.copy(stops)})
    return graph.copy({"nodes": graph.nodes | changed}) if changed else graph
