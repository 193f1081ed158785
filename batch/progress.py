"""A run's progress on stderr: a bar on a terminal, a line now and then in a log."""

import time
from collections import deque
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from ..schemas.results import Usage

_LOG_EVERY = 15.0
# The rate is that of the last minutes, so that a burst of cached rows doesn't flatter it for long.
_WINDOW = 120.0


def dollars(cost: float | None) -> str:
    """A cost as it is shown."""
    if cost is None:
        return "cost unknown"
    return f"${cost:,.2f}" if cost >= 1 or not cost else f"${cost:.4f}"


class Meter:
    """Shows rows, rate, time left, failures, tokens and cost. When not `shown`, it does nothing."""

    def __init__(self, total: int, *, shown: bool) -> None:
        self._total = total
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
        self._live = shown and self._console.is_terminal
        self._bar = Progress(
            BarColumn(bar_width=None, table_column=Column(ratio=1, min_width=4)),
            TextColumn("{task.description}", markup=False, table_column=Column()),
            console=self._console,
            auto_refresh=False,
            expand=True,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=total)
        self._history: deque[tuple[float, int]] = deque()
        self._logged = -_LOG_EVERY

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bar.stop()

    def say(self, message: str) -> None:
        """Print a line above the bar."""
        self._console.print(message, soft_wrap=True, emoji=False)

    def hear(self, status: str) -> None:
        """Of all that rows report, pass on what explains a long wait before the first."""
        if status.startswith("loading"):
            self.say(f"L{status[1:]}…")

    def show(self, done: int, failed: int, usage: Usage) -> None:
        """Bring the figures up to date."""
        now = time.monotonic()
        parts = [
            f"{done:,}/{self._total:,}",
            *self._pace(now, done),
            f"{failed:,} failed",
            f"{usage.input_tokens + usage.output_tokens:,} tokens",
            dollars(usage.cost_usd),
        ]
        if self._live:
            self._bar.update(self._task, completed=done, description="  ".join(parts), refresh=True)
        elif now - self._logged >= _LOG_EVERY:
            self._logged = now
            self.say("  ".join(parts))

    def _pace(self, now: float, done: int) -> list[str]:
        history = self._history
        if not history or history[-1][1] != done:
            history.append((now, done))
        while len(history) > 2 and now - history[1][0] > _WINDOW:
            history.popleft()
        since, before = history[0]
        if done <= before or now <= since:
            return []
        rate = (done - before) / (now - since)
        left = timedelta(seconds=round((self._total - done) / rate))
        return [f"{rate:,.1f} rows/s" if rate >= 1 else f"{1 / rate:.1f} s/row", f"{left} left"]
