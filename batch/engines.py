"""Where rows run. The runner sees the same from threads here as from Ray."""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ..models.reply_cache import ReplyCache
from .plan import Plan
from .throttle import Reading, Throttle
from .worker import NumberedItem, Outcome, Worker


@dataclass(frozen=True)
class Limits:
    """What a session may use."""

    concurrency: int
    budget: float | None
    max_call_cost: float | None
    """The most that one call of an earlier session cost."""
    cache_file: Path | None
    """The run's own reply cache, if it isn't to use the user's."""

    def open_cache(self) -> ReplyCache:
        return ReplyCache(self.cache_file) if self.cache_file else ReplyCache.default()


class Control(Protocol):
    """The side of a throttle that the runner holds."""

    def read(self) -> Reading: ...
    def close(self) -> None: ...


class Running(NamedTuple):
    """A started engine. `run` reports each task's outcome, and returns when none will follow."""

    throttle: Control
    run: Callable[[Iterator[NumberedItem], Callable[[Outcome], None]], None]


Engine = Callable[[Plan, Limits], AbstractContextManager[Running]]


@contextmanager
def on_threads(plan: Plan, limits: Limits) -> Generator[Running]:
    """Rows on threads of this process."""
    throttle = Throttle(limits.concurrency, limits.budget, limits.max_call_cost)
    # A few spare rows are made ready while the others wait for replies, so no slot stands idle.
    # On an embedded model they would come between a row's calls, and evict its cached text.
    spare = 0 if plan.embeds_model else limits.concurrency // 4
    threads = limits.concurrency + spare
    with closing(limits.open_cache()) as cache:
        yield Running(throttle, Worker(plan.graph, plan.blank, cache, throttle, threads).run)
