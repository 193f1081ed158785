"""Stopping a graph that runs in other threads, once nobody waits for its result."""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..models.scope import Gate, call_scope, current_scope


class Stopped(BaseException):
    """Ends an abandoned run. It is no `Exception`, so that no graph takes it for a failure."""


class _Brake(Gate):
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop

    def check(self) -> None:
        if self._stop.is_set():
            raise Stopped

    def slot(self) -> AbstractContextManager[object]:
        self.check()
        return nullcontext()


@contextmanager
def stopping_on(stop: threading.Event) -> Generator[None]:
    """Once `stop` is set, the graphs beneath raise `Stopped` at their next step or request.

    An embedded model also gives up the reply that it is writing.
    """
    brake, show = _Brake(stop), current_scope().progress

    def progress(text: str) -> None:
        brake.check()
        show(text)

    with call_scope(gate=brake, progress=progress):
        yield
