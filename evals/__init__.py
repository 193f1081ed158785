"""Data sets, scores and comparisons."""

from .comparison import compare
from .datasets import load_dataset
from .evaluation import evaluate

__all__ = ["compare", "evaluate", "load_dataset"]
