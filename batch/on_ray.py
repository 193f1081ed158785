"""Rows on Ray Data: each worker builds the graph once, and all share one throttle.

The driver alone writes the journal and the output, so a run resumes as it does on threads.
"""

import pickle
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from math import ceil
from typing import Any

from ..schemas.errors import RhetographError
from .engines import Limits, Running
from .jobs import BatchJob
from .plan import Plan, make_plan
from .ray_session import connected
from .shared_throttle import WAITERS, Leases, SharedThrottle
from .worker import NumberedItem, Outcome, Worker

# A block is journalled when all its rows end, so it holds only a few rows for each thread.
_ROWS_A_THREAD = 4


@contextmanager
def on_ray(plan: Plan, limits: Limits, workers: int | None) -> Generator[Running]:
    """Rows on the Ray that is connected, else the one at RAY_ADDRESS, else a local one."""
    with connected() as ray:
        gpus = int(ray.cluster_resources().get("GPU", 0)) if plan.in_process else 0
        nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        workers = workers or gpus or max(1, len(nodes))
        cpus = int(ray.cluster_resources().get("CPU", 1))
        smallest = min((int(node["Resources"]["CPU"]) for node in nodes), default=1)
        # Torch uses as many threads as its worker has CPUs, so those are shared out.
        share = min(smallest / ceil(workers / max(1, len(nodes))), cpus / workers)
        threads = ceil(limits.concurrency / workers)
        # It has a thread for all who may wait in it, those of workers that have died included.
        leases = ray.remote(Leases).options(num_cpus=0, max_concurrency=4 * WAITERS * workers + 4)
        actor = leases.remote((limits.concurrency, limits.budget, limits.max_call_cost))

        def run(tasks: Iterator[NumberedItem], report: Callable[[Outcome], None]) -> None:
            blocks = list(_blocks(tasks, threads * _ROWS_A_THREAD))
            if not blocks:
                return
            outcomes = ray.data.from_arrow_refs(blocks).map_batches(
                _RayWorker,
                fn_constructor_args=(plan.job, limits, actor, threads),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
                num_cpus=(int(share) or share) if plan.in_process else min(1, share),
                num_gpus=min(1, gpus / workers),
            )
            try:
                for batch in outcomes.iter_batches(batch_size=None, batch_format="pyarrow"):
                    for packed in batch["outcome"].to_pylist():
                        report(pickle.loads(packed))
            except ray.exceptions.RayError as error:
                raise RhetographError(
                    f"A Ray worker failed: {str(error).strip().splitlines()[-1]} "
                    "Run the same command to resume."
                ) from error

        try:
            yield Running(SharedThrottle(actor, working=False), run)
        finally:
            ray.kill(actor)


class _RayWorker:
    def __init__(self, job: BatchJob, limits: Limits, actor: Any, threads: int) -> None:
        plan = make_plan(job)
        self._worker = Worker(
            plan.graph,
            plan.blank,
            limits.open_cache(),
            SharedThrottle(actor, working=True),
            threads,
        )

    def __call__(self, block: Any) -> Any:
        outcomes: list[Outcome] = []
        self._worker.run(map(pickle.loads, block["task"].to_pylist()), outcomes.append)
        return _table("outcome", outcomes)


def _table(column: str, values: list[Any]) -> Any:
    import pyarrow

    # Packed, since Arrow would give the users' cells types of its own.
    return pyarrow.table({column: pyarrow.array(map(pickle.dumps, values), pyarrow.large_binary())})


def _blocks(tasks: Iterator[NumberedItem], size: int) -> Iterator[Any]:
    import ray

    while block := list(islice(tasks, size)):
        yield ray.put(_table("task", block))
