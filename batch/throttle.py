"""What bounds the requests in flight and the cost, and backs off on a rate limit."""

import threading
import time
from typing import NamedTuple

from ..schemas.results import Usage

# After so many replies without token counts, the server is taken to report none.
_UNPRICED_CALLS = 5


class Reading(NamedTuple):
    """What a throttle has let through in this session, and whether it has shut, and why."""

    usage: Usage
    closed: bool
    out_of_money: bool
    max_call_cost: float | None


class Throttle:
    """Lets `concurrency` calls run at once, and fewer for a while after a rate limit.

    With a `budget` in dollars, a call starts only if it and those in flight would fit in it, were
    each to cost `max_call_cost`, the most so far. The first call goes alone, to learn a price.
    """

    def __init__(self, concurrency: int, budget: float | None, max_call_cost: float | None) -> None:
        self._concurrency, self._budget, self._max_call_cost = concurrency, budget, max_call_cost
        lock = threading.Lock()
        self._call_ended, self._slot_freed = threading.Condition(lock), threading.Condition(lock)
        self._calls = self._requests = 0
        self._limit = float(concurrency)
        self._resume_at = 0.0
        self._usage = Usage()
        self._closed = self._out_of_money = False

    def begin_call(self) -> bool:
        """Wait for room for a call. False if the throttle closes first."""
        with self._call_ended:
            while not self._closed:
                if self._calls < self._concurrency and self._affordable():
                    self._calls += 1
                    return True
                if self._calls:
                    self._call_ended.wait()
                else:
                    self._out_of_money = True
                    self._close()
        return False

    def end_call(self) -> None:
        with self._call_ended:
            self._calls -= 1
            self._call_ended.notify(self._concurrency - self._calls)

    def take_slot(self) -> bool:
        """Wait until a request may be sent. False if the throttle closes first."""
        with self._slot_freed:
            while not self._closed:
                pause = self._resume_at - time.monotonic()
                if pause <= 0 and self._requests < int(self._limit):
                    self._requests += 1
                    return True
                self._slot_freed.wait(pause if pause > 0 else None)
        return False

    def free_slot(self) -> None:
        with self._slot_freed:
            self._requests -= 1
            self._slot_freed.notify_all()

    def slow_down(self, seconds: float) -> None:
        with self._slot_freed:
            now = time.monotonic()
            # A wave of refusals halves the limit once, then brings it down to what the server kept.
            ceiling = self._limit / 2 if now >= self._resume_at else self._limit
            self._limit = max(1.0, min(ceiling, self._requests - 1))
            self._resume_at = max(self._resume_at, now + seconds)

    def spent(self, usage: Usage) -> None:
        with self._slot_freed:
            self._limit = min(self._concurrency, self._limit + 1 / self._limit)
            if usage.cost_usd is not None:
                self._max_call_cost = max(self._max_call_cost or 0, usage.cost_usd)
            elif not usage.input_tokens:
                # A filtered prompt reports no tokens, which doesn't make the total unknown.
                usage = usage.model_copy(update={"cost_usd": 0})
            self._usage = Usage.total([self._usage, usage])

    def close(self) -> None:
        """Start no more calls or requests. Those in flight finish."""
        with self._call_ended:
            self._close()

    def read(self) -> Reading:
        usage = self._usage
        if usage.calls and self._max_call_cost is None:
            usage = usage.model_copy(update={"cost_usd": None})
        return Reading(usage, self._closed, self._out_of_money, self._max_call_cost)

    def _close(self) -> None:
        self._closed = True
        self._call_ended.notify_all()
        self._slot_freed.notify_all()

    def _affordable(self) -> bool:
        if self._budget is None:
            return True
        if self._usage.cost_usd is None:
            return False
        if self._max_call_cost is None:
            return not self._calls and self._budget > 0 and self._usage.calls < _UNPRICED_CALLS
        return self._usage.cost_usd + (self._calls + 1) * self._max_call_cost <= self._budget
