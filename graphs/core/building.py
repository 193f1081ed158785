"""Building a scheme's graph from the keywords of `build`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.store.base import BaseStore

from ...models.loading import check_model
from ...nodes.core.prompting import check_overrides, override_folders
from ...nodes.core.run import Resources
from ...schemas.errors import InputError
from ...schemas.home import is_name
from ...schemas.options.base import Options
from ...schemas.state.base import Json
from ...schemas.taxonomy import load_taxonomy
from .binding import model_names
from .graph import Graph
from .inner import compiled
from .registry import catalogue
from .scheme import Scheme


def build_scheme(scheme: Scheme, *, checkpointer: Any = None, **given: Any) -> Graph[Any]:
    """See `build`."""
    memory = given.pop("store") if isinstance(given.get("store"), BaseStore) else None
    defaults, resources = sort_keywords(scheme, given)
    for each in [*model_names(dict(defaults)), given.get("model")]:
        check_model(each)
    if folders := override_folders(resources.prompts):
        own = [each.prompts for each in (scheme, *catalogue.values()) if each.prompts]
        check_overrides(folders, own)
    return compiled(scheme, defaults, resources, checkpointer=checkpointer, store=memory)


def sort_keywords(scheme: Scheme, given: Json) -> tuple[Options, Resources]:
    """The keywords of `build` as the scheme's options, and the rest."""
    options, fields = dict(given), scheme.options.model_fields
    if options.get("model") is None or "model" not in fields:
        options.pop("model", None)
    if isinstance(options.get("taxonomy"), str | Path):
        options["taxonomy"] = load_taxonomy(options["taxonomy"])
    middleware: Sequence[Any] = options.pop("middleware", None) or ()
    if middleware and scheme.task.name != "assistant":
        raise InputError(f"{scheme.name} takes no middleware. Only the assistant does.")
    resources = Resources(
        example_store=options.pop("example_store", None),
        prompts=_folder(options, "prompts", "prompts" in fields),
        weights=_folder(options, "weights", True) if "weights" in fields else None,
        sources=_retrievers(options.pop("sources", None)) if "evidence" in fields else (),
        middleware=tuple(middleware),
    )
    return scheme.options.model_validate(options), resources


def _retrievers(given: Any) -> tuple[Any, ...]:
    found: list[Any] = list(given) if isinstance(given, list | tuple) else [given] if given else []
    if not all(hasattr(each, "invoke") or callable(each) for each in found):
        raise InputError(
            "Invalid option: sources: give LangChain retrievers. Names go in `evidence`."
        )
    return tuple(each if hasattr(each, "invoke") else RunnableLambda(each) for each in found)


def _folder(options: Json, key: str, is_also_option: bool) -> Path | None:
    """Takes `key` out of `options` if it is a folder. A name, or a list of names, is an option."""
    value = options.get(key)
    if is_also_option and not is_folder(value, key):
        return None
    if not (value := options.pop(key, None)):
        return None
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"Invalid option: {key}: give a folder.")
    return Path(value).expanduser().resolve()


def is_folder(value: object, key: str) -> bool:
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    if key == "prompts":
        # `stance_vote` has an option of that name, which takes "p1,p2".
        return "/" in value or (Path(value).is_dir() and value not in ("", "p1", "p2", "p3", "p4"))
    return bool(value) and not is_name(value)
