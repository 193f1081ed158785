"""Everything that is searched: stores of examples and patterns, libraries, online sources."""

from .library.library import Library
from .store.example_store import ExampleStore
from .store.records import Calibration, Definition, Example, Guideline, Pattern

__all__ = [
    "Calibration",
    "Definition",
    "Example",
    "ExampleStore",
    "Guideline",
    "Library",
    "Pattern",
]
