"""`build`: a graph of the catalogue, ready to call."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from ...models.loading import check_model
from ...schemas.taxonomy import load_taxonomy
from .binding import Binding, model_names
from .registry import scheme_named
from .wiring import wire

if TYPE_CHECKING:
    from ...retrieval import ExampleStore

# LangGraph's own pool for a fan-out has only four threads more than the machine has cores.
_BRANCHES_AT_ONCE = 32


def build(
    name: str,
    *,
    model: str | BaseChatModel | None = None,
    example_store: "ExampleStore | str | Path | None" = None,
    checkpointer: BaseCheckpointSaver[Any] | bool | None = None,
    **options: Any,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """The compiled graph `name`, on which `invoke`, `ainvoke`, `batch` and `stream` all work.

    `model` and `options` are its defaults, which `context={...}` overrides key by key for one
    call. Here, and not in a context, `taxonomy` may be the path of a TOML file. A graph that asks
    no model ignores `model`, and one that uses no store ignores `example_store`.

    Raises `InputError` for an unknown graph, model or option, and suggests the nearest.
    """
    scheme = scheme_named(name)
    if model is not None and "model" in scheme.options.model_fields:
        options["model"] = model
    if isinstance(options.get("taxonomy"), str | Path):
        options["taxonomy"] = load_taxonomy(options["taxonomy"])
    defaults = scheme.options.model_validate(options)
    for each in [*model_names(dict(defaults)), model]:
        check_model(each)
    binding = Binding(scheme, defaults, example_store)
    graph = (scheme.wire or wire)(binding).compile(checkpointer, name=name)
    return graph.with_config(max_concurrency=_BRANCHES_AT_ONCE)
