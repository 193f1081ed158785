"""What a runner puts around every model call beneath it, fan-outs and subgraphs included."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config

from ..schemas.results import Usage
from .backends.base import Reply, Request
from .reply_cache import ReplyCache

# In a call's `configurable`: an `Event` that is set once nobody waits for the result.
ABANDONED = "__rhetograph_abandoned"


class Stopped(BaseException):
    """Ends an abandoned run. It is no `Exception`, so that no graph takes it for a failure."""


class Gate:
    """Watches the requests to models. This one lets them all through."""

    def call(self) -> AbstractContextManager[object]:
        """Held around a call, its retries and its `spent`. It may wait, or raise to stop it."""
        return nullcontext()

    def slot(self) -> AbstractContextManager[object]:
        """Held around each request. It may wait, or raise to stop the call."""
        return nullcontext()

    def slow_down(self, seconds: float) -> None:
        """A server has answered that its rate limit is reached, for about this long."""

    def spent(self, usage: Usage) -> None:
        """A call was answered, and used this much."""


@dataclass(frozen=True)
class Scope:
    cache: ReplyCache | None = None
    gate: Gate = field(default_factory=Gate)
    # Part of the cache's key, so that a repeated run asks again.
    repeat: int = 0
    # In a dry run, what answers in place of the named model. Its replies must not be stored.
    stand_in: Callable[[str, Request], Reply] | None = None
    # Told in a few words what is going on, for a status line.
    progress: Callable[[str], None] = lambda _: None
    stop: Event | None = None


_DEFAULT = Scope()
_current: ContextVar[Scope] = ContextVar("rhetograph_scope")


def current_scope() -> Scope:
    return _current.get(_DEFAULT)


def check_wanted() -> None:
    """Raise `Stopped` if the caller has left."""
    config = var_child_runnable_config.get() or {}
    for event in (current_scope().stop, config.get("configurable", {}).get(ABANDONED)):
        if event and event.is_set():
            raise Stopped


@contextmanager
def call_scope(**changes: Any) -> Generator[None]:
    """Change fields of `Scope` for this thread, and for the graphs that it runs."""
    token = _current.set(replace(current_scope(), **changes))
    try:
        yield
    finally:
        _current.reset(token)
