"""Ctrl-C and SIGTERM, noted for the runner to act on between two writes."""

import signal
import threading
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def deferred_signals() -> Generator[list[int]]:
    """The signals received inside the block. A program's own handlers are left in place."""
    received: list[int] = []
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
    on_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in usual if on_main and signal.getsignal(number) == usual[number]]
    for number in taken:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number in taken:
            signal.signal(number, usual[number])
