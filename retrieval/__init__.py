"""The store of examples and patterns, and its Chroma index."""

from .records import Calibration, Definition, Example, Guideline, Pattern
from .store import ExampleStore

__all__ = ["Calibration", "Definition", "Example", "ExampleStore", "Guideline", "Pattern"]
