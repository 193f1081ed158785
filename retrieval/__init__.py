"""The store of examples and patterns, and its Chroma index."""

from .store.example_store import ExampleStore
from .store.records import Calibration, Definition, Example, Guideline, Pattern

__all__ = ["Calibration", "Definition", "Example", "ExampleStore", "Guideline", "Pattern"]
