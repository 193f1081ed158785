"""What Ctrl-C does to a command."""

import os
import signal
import sys
import threading
from collections.abc import Generator
from contextlib import contextmanager

from .console import err, plain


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


@contextmanager
def stopping_at_once() -> Generator[None]:
    """On Ctrl-C, LangGraph would wait for every call in flight, and there is nothing to save."""

    def stop(*_: object) -> None:
        err.show_cursor()
        os._exit(130)

    before = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
