"""Inputs, results and errors."""

from .check import CheckInput, CheckResult, Finding, SpansResult
from .errors import InputError, ModelError, RhetographError, StoreError
from .inputs import FallacyInput, StanceInput, TextInput
from .results import (
    DisinformationResult,
    FallacyResult,
    PersuasionResult,
    Result,
    StanceResult,
)

__all__ = [
    "CheckInput",
    "CheckResult",
    "DisinformationResult",
    "FallacyInput",
    "FallacyResult",
    "Finding",
    "InputError",
    "ModelError",
    "PersuasionResult",
    "Result",
    "RhetographError",
    "SpansResult",
    "StanceInput",
    "StanceResult",
    "StoreError",
    "TextInput",
]
