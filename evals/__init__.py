"""Data sets, scores and comparisons."""

from .datasets import load_dataset

__all__ = ["load_dataset"]
