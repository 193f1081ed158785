"""Data sets, scores and comparisons."""

from .datasets import load_dataset
from .runs.comparison import compare
from .runs.evaluation import evaluate

__all__ = ["compare", "evaluate", "load_dataset"]
