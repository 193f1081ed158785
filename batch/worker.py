"""Running rows through a graph, on threads, so that every failure becomes an outcome."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, NamedTuple

from ..models.backends.faults import redact
from ..models.reply_cache import ReplyCache
from ..models.scope import Gate, call_scope
from ..schemas.errors import ModelError, RhetographError
from ..schemas.results import Usage
from .jobs import Item
from .journal import Record
from .throttle import Throttle

# How often a row starts over while the throttle is still finding the server's rate limit.
_RESTARTS = 2
_PAUSE = 1.0

NumberedItem = tuple[int, Item]


class Outcome(NamedTuple):
    """A row's record, and the error behind it if the row, or one of its calls, failed."""

    record: Record
    error: RhetographError | None = None


class Worker:
    """One built graph, with the cache and the throttle that its calls go through."""

    def __init__(
        self, graph: Any, blank: Record, cache: ReplyCache, throttle: Throttle, threads: int
    ) -> None:
        self._graph, self._blank, self._threads = graph, blank, threads
        self._cache, self._throttle = cache, throttle

    def run(self, tasks: Iterator[NumberedItem], report: Callable[[Outcome], None]) -> None:
        """Report each task's outcome, in any order, until they end or the throttle is closed."""
        lock = threading.Lock()
        faults: list[Exception] = []

        def work() -> None:
            try:
                while not self._throttle.read().closed:
                    with lock:
                        task = next(tasks, None)
                    if task is None:
                        return
                    report(self._outcome(*task))
            except _Stopped:
                pass
            except Exception as fault:
                faults.append(fault)

        # Daemons, unlike an executor's threads, can be left behind when a server hangs.
        threads = [
            threading.Thread(
                target=copy_context().run, args=(work,), name="rhetograph-row", daemon=True
            )
            for _ in range(self._threads)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if faults:
            raise faults[0]

    def _outcome(self, row: int, item: Item) -> Outcome:
        gate = _RowGate(self._throttle)
        answered = self._throttle.read().usage.calls
        result, error = self._attempt(item, gate)
        for _ in range(_RESTARTS):
            if not (isinstance(error, ModelError) and error.cause == "rate_limit"):
                break
            answered, before = self._throttle.read().usage.calls, answered
            if answered == before:
                break
            result, error = self._attempt(item, gate)
        record = {"row": row, "input": dict(item.columns), **result}
        # An outside task's result may have no status, or a key that the record needs.
        record |= {"row": row, "input": dict(item.columns), "status": result.get("status", "ok")}
        return Outcome(record, error)

    def _attempt(self, item: Item, gate: "_RowGate") -> tuple[Record, RhetographError | None]:
        gate.faults.clear()
        try:
            with call_scope(cache=self._cache, gate=gate, repeat=item.repeat):
                result = self._graph.invoke(dict(item.inputs), context=dict(item.context) or None)
        except RhetographError as raised:
            error = raised
        except Exception as raised:
            error = RhetographError(f"{type(raised).__name__}: {redact(str(raised))[:400]}")
            error.__cause__ = raised
        else:
            return result, min(gate.faults, key=lambda fault: fault.passing, default=None)
        return self._blank | {
            "usage": Usage.total(gate.used).model_dump(),
            "error": str(error),
        }, error


class _RowGate(Gate):
    """The throttle as one row passes it. It sees the failed calls that a graph goes on without."""

    def __init__(self, throttle: Throttle) -> None:
        self._throttle = throttle
        self.faults: list[ModelError] = []
        self.used: list[Usage] = []
        self._slowed = False

    @contextmanager
    def call(self) -> Generator[None]:
        if not self._throttle.begin_call():
            raise _Stopped
        try:
            yield
        except ModelError as fault:
            self.faults.append(fault)
            # A provider that does its own retries shows its rate limit only by giving up.
            if fault.cause == "rate_limit" and not self._slowed:
                self._throttle.slow_down(_PAUSE)
            raise
        finally:
            self._throttle.end_call()

    @contextmanager
    def slot(self) -> Generator[None]:
        if not self._throttle.take_slot():
            raise _Stopped
        try:
            yield
        finally:
            self._throttle.free_slot()

    def slow_down(self, seconds: float) -> None:
        self._slowed = True
        self._throttle.slow_down(seconds)

    def spent(self, usage: Usage) -> None:
        self.used.append(usage)
        self._throttle.spent(usage)


class _Stopped(BaseException):
    """Ends a row whose next call the run won't make. No graph can take it for a model's failure."""
