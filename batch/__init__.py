"""Running a graph over many rows, resumably."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .files import run_batch

__all__ = ["run_batch"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that reading a finished run doesn't import LangGraph.
    if name == "run_batch":
        from .files import run_batch

        return run_batch
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
