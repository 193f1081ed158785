"""The graphs and their catalogue."""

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

__all__ = ["Scheme", "as_node", "as_tool", "build", "catalogue", "get_tools"]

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
