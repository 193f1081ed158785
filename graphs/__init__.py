"""The graphs and their catalogue."""

from .building import build
from .registry import catalogue

__all__ = ["build", "catalogue"]
