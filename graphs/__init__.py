"""The graphs and their catalogue."""

from typing import TYPE_CHECKING, Any

from . import (
    assistant,
    check,
    claims,
    disinformation,
    encoders,
    fallacy,
    fused,
    patterns,
    persuasion,
    stance,
)
from .building import build
from .core.registry import catalogue
from .core.scheme import Scheme
from .node import as_node
from .tools import as_tool, get_tools

if TYPE_CHECKING:
    from .middleware import FactCheckMiddleware

__all__ = ["FactCheckMiddleware", "Scheme", "as_node", "as_tool", "build", "catalogue", "get_tools"]

_FILES = (
    fallacy,
    stance,
    patterns,
    fused,
    persuasion,
    disinformation,
    encoders,
    claims,
    check,
    assistant,
)
catalogue.built_in.update((each.name, each) for module in _FILES for each in module.SCHEMES)


def __getattr__(name: str) -> Any:
    # It needs LangChain's agents, which are slow to import.
    if name == "FactCheckMiddleware":
        from .middleware import FactCheckMiddleware

        return FactCheckMiddleware
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
