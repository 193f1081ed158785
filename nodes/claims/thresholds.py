"""How relevant and how clear an excerpt must be."""

from typing import NamedTuple


class Bar(NamedTuple):
    relevance: float
    confidence: float


class Thresholds(NamedTuple):
    supports: Bar
    refutes: Bar
    # An excerpt is outweighed by one of the other side that is this much more relevant.
    margin: float
    # A sentence refutes only if its document's excerpts, read together, do so this surely.
    together: float


THRESHOLDS = Thresholds(supports=Bar(-2, 0.9), refutes=Bar(2, 0.95), margin=2, together=0.8)
# Nothing less relevant is weighed at all.
GATE = -2.0
PLAINLY_RELEVANT = 6.0
MOST_WEIGHED = 5
