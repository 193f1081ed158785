"""The graphs and their catalogue."""

from . import assistant, check, disinformation, fallacy, fused, patterns, persuasion, stance
from .building import build
from .core.registry import catalogue
from .core.scheme import Scheme
from .node import as_node
from .tools import as_tool, get_tools

__all__ = ["Scheme", "as_node", "as_tool", "build", "catalogue", "get_tools"]

catalogue.built_in.update(
    (scheme.name, scheme)
    for module in (fallacy, stance, patterns, fused, persuasion, disinformation, check, assistant)
    for scheme in module.SCHEMES
)
