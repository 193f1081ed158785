"""The graphs and their catalogue."""

from .core.building import build
from .core.registry import catalogue
from .tools import as_tool, get_tools

__all__ = ["as_tool", "build", "catalogue", "get_tools"]
