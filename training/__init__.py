"""Filling a store: adding examples, learning patterns, fitting calibration."""

from .adding import add_examples
from .calibration import calibrate
from .learning import learn

__all__ = ["add_examples", "calibrate", "learn"]
