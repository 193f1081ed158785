"""Filling a store: adding examples, learning patterns, fitting calibration."""

from .adding import add_examples
from .learning import learn

__all__ = ["add_examples", "learn"]
