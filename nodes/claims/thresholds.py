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


THRESHOLDS = Thresholds(supports=Bar(0.0, 0.8), refutes=Bar(2.0, 0.9), margin=2.0)
# Nothing less relevant is weighed at all.
GATE = -4.0
MOST_WEIGHED = 5
