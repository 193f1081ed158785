"""Saying how far a run is, and how long it will still take."""

import time

from ...models.scope import current_scope


class Progress:
    """Counts work in tokens times layers, so that one pace holds for every stage."""

    def __init__(self) -> None:
        self.left = 0.0
        self._done = self._seconds = 0.0
        self._last = time.monotonic()

    def stage(self, text: str) -> None:
        """Something begins whose length isn't known. Its time doesn't count towards the pace."""
        current_scope().progress(text)
        self.resume()

    def resume(self) -> None:
        self._last = time.monotonic()

    def advance(self, work: float, text: str) -> None:
        now = time.monotonic()
        self._seconds += now - self._last
        self._last = now
        self._done += work
        self.left = max(0.0, self.left - work)
        seconds = self.left * self._seconds / max(self._done, 1)
        current_scope().progress(f"{text}, about {_span(seconds)} left")


def _span(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
