"""Stopping a graph that runs in other threads, once nobody waits for its result."""

import threading
from collections.abc import Generator
from contextlib import contextmanager

from ..models.scope import Stopped, call_scope, check_wanted, current_scope

__all__ = ["Stopped", "stopping_on"]


@contextmanager
def stopping_on(stop: threading.Event) -> Generator[None]:
    """Once `stop` is set, the graphs beneath raise `Stopped` at their next step or request.

    A model's reply that is under way is given up too.
    """
    show = current_scope().progress

    def progress(text: str) -> None:
        check_wanted()
        show(text)

    with call_scope(stop=stop, progress=progress):
        yield
