"""What is run: one graph with its settings, over many items."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class BatchJob:
    """A graph, as `build` takes it."""

    graph: str
    model: Any = None
    example_store: Any = None
    options: Mapping[str, Any] = field(default_factory=dict[str, Any])


@dataclass(frozen=True)
class Item:
    """One row's work. Everything in it must be fit for JSON.

    Stored runs hold a hash of these fields, names and order included. Changing them would make
    every stopped run look changed.
    """

    inputs: Mapping[str, Any]
    """The graph's input."""
    columns: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """What the record keeps as `input`. It never reaches the graph."""
    context: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """Options that differ for this row."""
    repeat: int = 0
    """Rows with different repeat numbers share no cached reply."""


class Items(Protocol):
    """Items that can be counted, and iterated more than once."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
