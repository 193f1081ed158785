"""Inputs, options, results and errors."""

from .errors import InputError, ModelError, RhetographError, StoreError

__all__ = ["InputError", "ModelError", "RhetographError", "StoreError"]
