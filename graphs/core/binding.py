"""Steps as LangGraph nodes, bound to the options that `build` was given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.runtime import get_runtime

from ...models.loading import check_choice
from ...models.scope import current_scope
from ...nodes.core.steps import Run, Step
from ...schemas.options.base import Options
from ...schemas.state.base import Json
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
    example_store: Any = None

    def run(self, step: str, branch: Any = None) -> Run[Any]:
        """What a step or router sees of the call that is under way."""
        scheme = self.scheme
        return Run(scheme.name, scheme.task, step, self._options(), self.example_store, branch)

    def node(self, step: Step) -> Node:
        """`step` as a node. Its calls go to the state's `rounds`, its warnings to `caveats`."""

        def act(state: Any) -> Json:
            current_scope().progress(step.name)
            run = self.run(step.name, state.get("branch"))
            update: Json = step.act(state, run)
            if step.over:
                update = {"parts": [update | {"step": step.name, "index": state["index"]}]}
            if run.rounds:
                rounds = [each.model_dump(mode="json") for each in run.rounds]
                update["rounds"] = [*(update.get("rounds") or ()), *rounds]
            if run.caveats:
                update["caveats"] = [*(update.get("caveats") or ()), *run.caveats]
            return update

        return Node(step.name, act)

    def _options(self) -> Options:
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
        return self.defaults.model_copy(update=changes)


def model_names(options: Json) -> set[str]:
    """The models that options give by name: under `models`, or a key that ends in `model`."""
    models = [*options.get("models", ()), *(v for k, v in options.items() if k.endswith("model"))]
    return {model for model in models if isinstance(model, str)}
