"""The disinformation task, and the steps of its schemes, in a module for each."""

from . import cove, direct, pcot
from .task import DISINFORMATION, query_certainty

__all__ = ["DISINFORMATION", "cove", "direct", "pcot", "query_certainty"]
