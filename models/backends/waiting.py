"""Waiting for a server, for no longer than the timeout and only while the caller still wants it."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from typing import Any, TypeVar

from ..scope import check_wanted

Part = TypeVar("Part")

_POLL = 0.1


def within(seconds: float, parts: Callable[[], Iterable[Part]]) -> Iterator[Part]:
    """What `parts` gives, or `TimeoutError`. HTTP clients bound each read, but not their sum."""
    arrivals: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
    left = threading.Event()

    def work() -> None:
        try:
            for part in parts():
                arrivals.put(("part", part))
                if left.is_set():
                    return
            arrivals.put(("end", None))
        except BaseException as error:
            arrivals.put(("error", error))

    # A daemon, so that a server which hangs can't keep the process alive.
    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline or not arrivals.empty():
            try:
                kind, value = arrivals.get(timeout=_POLL)
            except queue.Empty:
                check_wanted()
                continue
            if kind == "error":
                raise value
            if kind == "end":
                return
            yield value
        raise TimeoutError
    finally:
        left.set()


def pause(seconds: float) -> None:
    """Sleep, unless the caller leaves meanwhile."""
    deadline = time.monotonic() + seconds
    while (rest := deadline - time.monotonic()) > 0:
        check_wanted()
        time.sleep(min(rest, _POLL))
