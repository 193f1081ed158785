"""Labelled data: the public benchmarks and users' own files, read into one shape."""

from .items import Dataset, Item, Span, Task
from .loading import load_dataset

__all__ = ["Dataset", "Item", "Span", "Task", "load_dataset"]
