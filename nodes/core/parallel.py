"""Many model calls made by one step."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from typing import TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from ...models.scope import call_scope, current_scope

Item = TypeVar("Item")
Done = TypeVar("Done")

_CALLS_AT_ONCE = 16


def in_parallel(doing: str, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    """`work` on each item, with a count as progress. An error stops those not yet begun."""
    report = current_scope().progress
    pool = ContextThreadPoolExecutor(_CALLS_AT_ONCE)
    try:
        with call_scope(progress=lambda _: None):
            futures = [pool.submit(work, item) for item in items]
        report(f"{doing}: 0 of {len(items)}")
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            report(f"{doing}: {done} of {len(items)}")
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
