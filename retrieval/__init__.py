"""Everything that is searched: stores of examples and patterns, libraries, online sources."""

from .corrections import Corrections
from .library.library import Library
from .store.example_store import ExampleStore
from .store.records import Calibration, Definition, Example, Guideline, Pattern

__all__ = [
    "Calibration",
    "Corrections",
    "Definition",
    "Example",
    "ExampleStore",
    "Guideline",
    "Library",
    "Pattern",
]
