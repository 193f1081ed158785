"""The neutral task: whatever labels a set of weights was trained on."""

from .encoder import CLASSIFY, classify

__all__ = ["CLASSIFY", "classify"]
