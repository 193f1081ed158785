"""The stance task, and the steps of its schemes, in a module for each."""

from . import cot, direct, examples, vote
from .task import STANCE, query_certainty

__all__ = ["STANCE", "cot", "direct", "examples", "query_certainty", "vote"]
