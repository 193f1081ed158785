"""The persuasion task, and the steps of its schemes."""

from . import spans, strategies
from .task import PERSUASION, query_certainty

__all__ = ["PERSUASION", "query_certainty", "spans", "strategies"]
