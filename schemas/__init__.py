"""Inputs, options, states, results and errors."""

from .check import CheckInput, CheckResult, Finding, SpansResult
from .claims import ClaimsResult, VerifyResult
from .errors import InputError, ModelError, RhetographError, StoreError
from .inputs import FallacyInput, StanceInput, TextInput
from .options.base import ClassifyOptions, FallacyOptions, StanceOptions
from .outputs import (
    CheckOutput,
    ClaimsOutput,
    DisinformationOutput,
    FallacyOutput,
    PersuasionOutput,
    StanceOutput,
    VerifyOutput,
)
from .results import (
    DisinformationResult,
    FallacyResult,
    PersuasionResult,
    Result,
    StanceResult,
)
from .state.tasks import DisinformationState, FallacyState, PersuasionState, StanceState

__all__ = [
    "CheckInput",
    "CheckOutput",
    "CheckResult",
    "ClaimsOutput",
    "ClaimsResult",
    "ClassifyOptions",
    "DisinformationOutput",
    "DisinformationResult",
    "DisinformationState",
    "FallacyInput",
    "FallacyOptions",
    "FallacyOutput",
    "FallacyResult",
    "FallacyState",
    "Finding",
    "InputError",
    "ModelError",
    "PersuasionOutput",
    "PersuasionResult",
    "PersuasionState",
    "Result",
    "RhetographError",
    "SpansResult",
    "StanceInput",
    "StanceOptions",
    "StanceOutput",
    "StanceResult",
    "StanceState",
    "StoreError",
    "TextInput",
    "VerifyOutput",
    "VerifyResult",
]
