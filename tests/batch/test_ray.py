"""The same job on a local Ray, which the engine starts on loopback with statistics off."""

import threading
import time

import pytest

from rhetograph.batch.shared_throttle import Leases
from support.server import fault


def test_what_a_dead_worker_held_is_given_to_the_others():
    leases = Leases((1, None, None), patience=-1)
    assert leases.take("dead", "begin_call", "end_call")
    leases.beat("alive")
    assert leases.take("alive", "begin_call", "end_call")


@pytest.mark.slow
def test_ray_resumes_a_run_and_writes_what_threads_write(job, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    job.write([f"Claim {number}" if number != 20 else "" for number in range(1, 41)])
    job.answer({3: fault(503, headers={"Retry-After": "0"})}.get)
    first = job.run(max_cost=0.001, concurrency=1)
    assert 3 < first["done"] < 20 and first["failed"] == 1

    slots, crowded = threading.Semaphore(3), []

    def respond(number):
        if not slots.acquire(blocking=False):
            return crowded.append(number)
        time.sleep(0.02)
        return slots.release()

    job.answer(respond)
    summary = job.run(engine="ray", workers=2, concurrency=3)
    assert (summary["statuses"], summary["usage"]["calls"]) == ({"ok": 39, "error": 1}, 39)
    assert (len(job.server.requests), crowded) == (39 + 3, [])

    on_ray = job.records()
    job.run(overwrite=True)
    assert [r | {"usage": None} for r in on_ray] == [r | {"usage": None} for r in job.records()]
