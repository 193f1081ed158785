"""One session of a run: outcomes go into the journal until the rows end or something stops it."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, Queue

from ..schemas.results import Usage
from .engines import Running
from .failures import Triage
from .interrupts import deferred_signals
from .jobs import Items
from .journal import Journal
from .output import Output
from .progress import Meter
from .summary import paid
from .worker import NumberedItem, Outcome

_TICK = 0.2
# Rows that finish faster than they are written wait, so memory doesn't grow with the file.
_BACKLOG = 1024
# How long calls in flight, which are paid for anyway, are waited for once the run is stopping.
_GRACE = 10.0


class Session:
    """Only this object's thread writes to the journal and the output."""

    def __init__(self, journal: Journal, output: Output | None, meter: Meter) -> None:
        self._journal, self._output, self._meter = journal, output, meter
        self._waiting = journal.to_retry()
        self._triage = Triage(journal)
        self._paid_before, self._seconds_before = paid(journal), journal.spent.get("seconds", 0)
        self._started = time.monotonic()
        # Outcomes, then what ended the engine: its error, or None.
        self._events: Queue[Outcome | Exception | None] = Queue(_BACKLOG)
        self._fault: BaseException | None = None
        self._deadline = float("inf")

    def run(self, items: Items, running: Running) -> bool:
        """Run the rows that are left. Returns whether the cost limit stopped them."""
        if self._output:
            self._output.rewind(self._waiting)
        feeder = threading.Thread(
            target=copy_context().run, args=(self._feed, items, running), daemon=True
        )
        with deferred_signals() as signals:
            feeder.start()
            try:
                self._collect(running, signals)
            finally:
                running.throttle.close()
            self._waiting.clear()
            self._save(running)
            if self._output:
                self._output.finish()
        out_of_money = running.throttle.read().out_of_money
        if fault := self._fault or (None if out_of_money else self._triage.verdict()):
            raise fault
        return out_of_money

    def _feed(self, items: Items, running: Running) -> None:
        try:
            running.run(self._tasks(items), self._events.put)
        except Exception as error:
            self._events.put(error)
        self._events.put(None)

    def _tasks(self, items: Items) -> Iterator[NumberedItem]:
        for row, item in enumerate(items, 1):
            if row in self._waiting or not self._journal.has(row):
                yield row, item

    def _collect(self, running: Running, signals: list[int]) -> None:
        next_tick = 0.0
        while (now := time.monotonic()) < self._deadline:
            if signals and not self._fault:
                terminated = signals[0] == signal.SIGTERM
                self._stop(running, SystemExit(143) if terminated else KeyboardInterrupt())
                self._meter.say("Stopping when the calls in flight end. Ctrl-C again stops now.")
            # A repeated SIGTERM is no sign of impatience: supervisors often send it twice.
            if self._fault and signal.SIGINT in signals[1:]:
                return
            try:
                if now >= next_tick:
                    self._save(running)
                    next_tick = time.monotonic() + _TICK
                with suppress(Empty):
                    event = self._events.get(timeout=_TICK)
                    if event is None:
                        return
                    if fault := event if isinstance(event, Exception) else self._record(event):
                        self._stop(running, fault)
            except OSError as error:
                # Replies in flight can still reach the cache, which may be on another disk.
                self._stop(running, error)

    def _record(self, outcome: Outcome) -> Exception | None:
        fault = self._triage.record(outcome)
        self._waiting.discard(outcome.record["row"])
        return fault

    def _stop(self, running: Running, fault: BaseException) -> None:
        if not self._fault:
            self._fault, self._deadline = fault, time.monotonic() + _GRACE
            running.throttle.close()

    def _save(self, running: Running) -> None:
        reading = running.throttle.read()
        usage = Usage.total([self._paid_before, reading.usage])
        seconds = round(self._seconds_before + time.monotonic() - self._started, 2)
        # `dearest` is the stored name of `max_call_cost`.
        self._journal.save(
            {"usage": usage.model_dump(), "seconds": seconds, "dearest": reading.max_call_cost}
        )
        if self._output:
            self._output.catch_up(self._waiting)
        self._meter.show(self._journal.done - len(self._waiting), self._journal.failed(), usage)
