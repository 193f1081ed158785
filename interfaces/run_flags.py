"""What the commands that run a graph over many rows share."""

import os
import sys
import threading
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ..schemas.errors import unknown
from .console import err, plain


def flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


TextColumnFlag = Annotated[
    str | None, flag("--text-column", "The column to judge, if it isn't obvious.", "C")
]
TopicFlag = Annotated[str | None, flag("--topic", "For stance: every row's topic.")]
ThesisFlag = Annotated[str | None, flag("--thesis", "For stance: every row's thesis.")]
ConcurrencyFlag = Annotated[
    int | None, flag("--concurrency", "The most requests in flight. By default 16.", "N")
]
MaxCostFlag = Annotated[
    float | None, flag("--max-cost", "Stop before the whole run costs more.", "DOLLARS")
]
OverwriteFlag = Annotated[bool, flag("--overwrite", "Replace the output and start again.")]
NoCacheFlag = Annotated[bool, flag("--no-cache", "Use no replies from other runs.")]


def check_options(graph: str, options: Mapping[str, Any]) -> None:
    """Refuse a `--set` that isn't the graph's, which could pass for a runner's keyword."""
    from ..graphs.registry import scheme_named

    known = scheme_named(graph).options.model_fields
    for name in options.keys() - {*known, "model", "example_store"}:
        raise unknown("option", name, known)


@contextmanager
def stopping_cleanly() -> Generator[None]:
    """On Ctrl-C or SIGTERM, say what was kept, and don't wait for calls that were left behind."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as stop:
        err.print(plain(" ".join(["Stopped.", *getattr(stop, "__notes__", ())])), soft_wrap=True)
        if any(thread.name == "rhetograph-row" for thread in threading.enumerate()):
            sys.stderr.flush()
            os._exit(130 if isinstance(stop, KeyboardInterrupt) else 143)
        raise
