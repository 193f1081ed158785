"""Trained encoders: their weights on disk, and reading texts with them. Torch loads late."""

from .loading import Encoder, load_encoder
from .manifest import Head, Manifest
from .readings import Contribution, Part, Query, Reading
from .weights import Weights, find_weights, weights_names

__all__ = [
    "Contribution",
    "Encoder",
    "Head",
    "Manifest",
    "Part",
    "Query",
    "Reading",
    "Weights",
    "find_weights",
    "load_encoder",
    "weights_names",
]
