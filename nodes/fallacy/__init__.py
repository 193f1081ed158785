"""The fallacy task, and the steps of its schemes, in a module for each."""

from . import (
    analysis,
    classifier,
    cot,
    fused,
    generated_definitions,
    pattern_match,
    premises,
    retrieved,
    warm_up,
    zero_shot,
)
from .task import FALLACY, query_certainty

__all__ = [
    "FALLACY",
    "analysis",
    "classifier",
    "cot",
    "fused",
    "generated_definitions",
    "pattern_match",
    "premises",
    "query_certainty",
    "retrieved",
    "warm_up",
    "zero_shot",
]
