"""The declaration of a graph."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...nodes.core.steps import Step, Task
from ...schemas.options.base import Options

if TYPE_CHECKING:
    from langgraph.graph import StateGraph

    from .binding import Binding


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """An entry of the catalogue. The command line, the server and the docs all follow from it."""

    name: str
    summary: str
    # The paper and section that it comes from.
    source: str
    task: Task
    options: type[Options]
    # How many model calls one text takes.
    calls: str
    # Where it differs from the paper, and why.
    departures: str = ""
    # Run in order, between `prepare` and `finish`.
    steps: tuple[Step, ...] = ()
    # After the steps, the one of these that they name in `routed_to` runs as a subgraph.
    routes: tuple["Scheme", ...] = ()
    # In place of `steps`, for a graph with a state or shape of its own.
    wire: "Callable[[Binding], StateGraph[Any, Any, Any, Any]] | None" = None
