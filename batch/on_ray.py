"""Rows on Ray Data: each worker builds the graph once, and all share one throttle.

The driver alone writes the journal and the output, so a run resumes as it does on threads.
"""

import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from math import ceil
from typing import Any
from unittest import mock

from ..schemas.errors import InputError, RhetographError
from ..schemas.results import Usage
from .engines import Limits, Running
from .jobs import Job
from .plan import Plan, make_plan
from .throttle import Reading, Throttle
from .worker import Outcome, Task, Worker

# A block is journalled when all its rows end, so it holds only a few rows for each thread.
_ROWS_A_THREAD = 4


@contextmanager
def on_ray(plan: Plan, limits: Limits, workers: int | None) -> Generator[Running]:
    """Rows on the Ray that is connected, else the one at RAY_ADDRESS, else a local one."""
    with _connected() as ray:
        gpus = int(ray.cluster_resources().get("GPU", 0)) if plan.in_process else 0
        nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        workers = workers or gpus or max(1, len(nodes))
        cpus = int(ray.cluster_resources().get("CPU", 1))
        smallest = min((int(node["Resources"]["CPU"]) for node in nodes), default=1)
        # Torch uses as many threads as its worker has CPUs, so those are shared out.
        share = min(smallest / ceil(workers / max(1, len(nodes))), cpus / workers)
        threads = ceil(limits.concurrency / workers)
        # Every thread of a worker's fan-outs may wait inside the actor at once.
        shared = ray.remote(Throttle).options(num_cpus=0, max_concurrency=10_000)
        actor = shared.remote(limits.concurrency, limits.budget, limits.dearest)

        def run(tasks: Iterator[Task], report: Callable[[Outcome], None]) -> None:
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
                # A worker that died would hold its slots for ever. The run stops, and resumes.
                max_restarts=0,
                max_task_retries=0,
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
            yield Running(_RemoteThrottle(actor), run)
        finally:
            ray.kill(actor)


class _RemoteThrottle(Throttle):
    """The run's one throttle, reached through its actor."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def _ask(self, method: str, *arguments: Any) -> Any:
        import ray

        return ray.get(getattr(self._actor, method).remote(*arguments))

    def begin_call(self) -> bool:
        return self._ask("begin_call")

    def end_call(self) -> None:
        self._ask("end_call")

    def take_slot(self) -> bool:
        return self._ask("take_slot")

    def free_slot(self) -> None:
        self._ask("free_slot")

    def slow_down(self, seconds: float) -> None:
        self._ask("slow_down", seconds)

    def spent(self, usage: Usage) -> None:
        self._ask("spent", usage)

    def close(self) -> None:
        self._ask("close")

    def read(self) -> Reading:
        return self._ask("read")


class _RayWorker:
    def __init__(self, job: Job, limits: Limits, actor: Any, threads: int) -> None:
        plan = make_plan(job)
        self._worker = Worker(
            plan.graph, plan.blank, limits.open_cache(), _RemoteThrottle(actor), threads
        )

    def __call__(self, block: Any) -> Any:
        outcomes: list[Outcome] = []
        self._worker.run(map(pickle.loads, block["task"].to_pylist()), outcomes.append)
        return _table("outcome", outcomes)


def _table(column: str, values: list[Any]) -> Any:
    import pyarrow

    # Packed, since Arrow would give the users' cells types of its own.
    return pyarrow.table({column: pyarrow.array(map(pickle.dumps, values), pyarrow.large_binary())})


def _blocks(tasks: Iterator[Task], size: int) -> Iterator[Any]:
    import ray

    while block := list(islice(tasks, size)):
        yield ray.put(_table("task", block))


@contextmanager
def _connected() -> Generator[Any]:
    address = os.environ.get("RAY_ADDRESS", "local")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address == "local":
        # Despite its name, this is what keeps a local Ray on loopback on every system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise InputError(
            'The Ray engine needs the ray extra: pip install ".[ray]" in the checkout.'
        ) from error
    if ray.is_initialized():
        yield ray
        return
    # Even with statistics off, this process of Ray's would query the clouds' metadata addresses.
    with mock.patch("ray._private.node.Node.start_api_server"):
        try:
            ray.init(address, include_dashboard=False, logging_level=logging.ERROR)
        except ConnectionError as error:
            raise RhetographError(f"Couldn't reach Ray at {address}: {error}") from error
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        yield ray
    finally:
        ray.shutdown()
