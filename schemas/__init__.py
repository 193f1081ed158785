"""Inputs, results and errors."""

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
    "DisinformationResult",
    "FallacyInput",
    "FallacyResult",
    "InputError",
    "ModelError",
    "PersuasionResult",
    "Result",
    "RhetographError",
    "StanceInput",
    "StanceResult",
    "StoreError",
    "TextInput",
]
