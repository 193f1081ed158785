"""Steps as LangGraph nodes, bound to what `build` was given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.runtime import get_runtime

from ...models.loading import check_choice
from ...models.scope import current_scope
from ...nodes.core.run import Resources, Run
from ...nodes.core.steps import StepSpec
from ...nodes.retrieval.stores import with_store_taxonomy
from ...retrieval.sources.opening import check_served
from ...schemas.options.base import Options
from ...schemas.state.base import Json
from ...schemas.taxonomy import Taxonomy
from .scheme import Scheme

# Steps wait on models, so far more can be under way than the event loop's own pool allows.
_threads = ContextThreadPoolExecutor(512, thread_name_prefix="rhetograph-step")


class Node(Runnable[Any, Any]):
    """A blocking function that never blocks an event loop."""

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self.name, self._function = name, function

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._function(input)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await asyncio.wrap_future(_threads.submit(self._function, input))


@dataclass(frozen=True)
class Binding:
    """A scheme with its default options."""

    scheme: Scheme
    defaults: Options
    resources: Resources

    def node(self, step: StepSpec) -> Node:
        return Node(step.name, lambda state: step.run(state, self._options(), self.resources))

    def unchecked_node(self, name: str, act: Callable[[Any, Run[Any]], Json]) -> Node:
        """A node that always runs, on the state as it is."""

        def node(state: Any) -> Json:
            current_scope().progress(name)
            run = Run(name, self._options(), self.scheme.task, self.resources)
            return run.recorded(act(state, run))

        return Node(name, node)

    def resolved(self, options: Options) -> Options:
        """`options` as the steps see them."""
        return with_store_taxonomy(self.scheme.resolve(options, self.resources), self.resources)

    @property
    def taxonomy(self) -> Taxonomy | None:
        """That of a call that names none, if the scheme takes one."""
        return getattr(self.resolved(self.defaults), "taxonomy", None)

    def _options(self) -> Options:
        return self.resolved(self._given())

    def _given(self) -> Options:
        runtime = get_runtime()
        context: Any = runtime.context
        # Inside a user's graph, the context is that graph's own, and none of our business.
        if type(context) is not type(self.defaults):
            return self.defaults
        changes = {name: getattr(context, name) for name in context.model_fields_set}
        if changes.get("model", "") is None:
            del changes["model"]
        allowed = model_names(dict(self.defaults))
        for name in model_names(changes) - allowed:
            check_choice(name, served=runtime.server_info is not None)
        if runtime.server_info is not None:
            check_served({*changes.get("evidence", ())} - {*getattr(self.defaults, "evidence", ())})
        return self.defaults.model_copy(update=changes)


def model_names(options: Json) -> set[str]:
    """The models that options give by name: under `models`, or a key that ends in `model`."""
    models = [*options.get("models", ()), *(v for k, v in options.items() if k.endswith("model"))]
    return {model for model in models if isinstance(model, str)}
