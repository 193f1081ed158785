"""Filling a store: adding examples, learning patterns, fitting calibration."""

from .adding import add_examples

__all__ = ["add_examples"]
