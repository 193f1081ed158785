"""The graphs that a step runs, each built once for the graph that it belongs to."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...nodes.core.run import Resources
from ...schemas.options.base import ModelOptions, Options
from ...schemas.state.base import Json
from .binding import Binding
from .graph import Graph
from .registry import catalogue, scheme_named
from .scheme import Scheme
from .wiring import wire

_HANDED_DOWN = (*ModelOptions.model_fields, "taxonomy", "genre", "store", "evidence")
# LangGraph's own pool for a fan-out has only four threads more than the machine has cores.
_BRANCHES_AT_ONCE = 32


def compiled(scheme: Scheme, defaults: Options, resources: Resources, **given: Any) -> Graph[Any]:
    """The graph of `scheme`. `given` goes to LangGraph's `compile`."""
    resources = replace(
        resources, scheme_prompts=scheme.prompts, graphs=InnerGraphs(defaults, resources)
    )
    builder = (scheme.wire or wire)(Binding(scheme, defaults, resources))
    graph: Graph[Any] = builder.compile(name=scheme.name, **given)
    return graph.with_config(max_concurrency=_BRANCHES_AT_ONCE)


@dataclass(frozen=True)
class InnerGraphs:
    """The other graphs of the catalogue, with the defaults and resources of an outer one."""

    defaults: Options
    resources: Resources
    _built: dict[str, Graph[Any]] = field(default_factory=dict[str, Graph[Any]])

    def __getitem__(self, name: str) -> Graph[Any]:
        if name not in self._built:
            scheme = scheme_named(name)
            defaults = scheme.options.model_validate(_handed_down(self.defaults, scheme))
            resources = replace(self.resources, weights=None, middleware=())
            # One step may run it many times, so it keeps no checkpoints.
            self._built[name] = compiled(scheme, defaults, resources, checkpointer=False)
        return self._built[name]

    def invoke(self, name: str, inputs: Json, options: Options, changes: Json) -> Json:
        scheme = scheme_named(name)
        wanted = _handed_down(options, scheme) | {"transcript": True} | changes
        known = {key: wanted[key] for key in wanted if key in scheme.options.model_fields}
        return self[name].invoke(inputs, context=known)

    def of_task(self, task: str) -> list[str]:
        return [name for name, scheme in catalogue.items() if scheme.task.name == task]


def _handed_down(options: Options, scheme: Scheme) -> Json:
    fields = scheme.options.model_fields
    given = {key: value for key, value in options if key in _HANDED_DOWN and key in fields}
    if "sampling_top_k" in fields:
        given["sampling_top_k"] = given.pop("top_k", None)
    return given
