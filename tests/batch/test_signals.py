"""A real child process is interrupted, killed or starved of disk, and the run is resumed."""

import resource
import signal
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager

import pytest

from rhetograph.schemas import InputError
from support.processes import BIN

pytestmark = pytest.mark.slow

ROWS, ANSWERED, IN_FLIGHT = 30, 12, 4


@contextmanager
def child(job, limit=None):
    def prepare():
        # A test runner in the background passes on an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [BIN / "rhetograph", *job.arguments("--concurrency", str(IN_FLIGHT))]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=prepare
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def stalled(job):
    """A child whose every slot holds a request that is answered when the event is set."""
    job.write(ROWS)
    turns, held, release = iter(range(1000)), threading.Semaphore(0), threading.Event()

    def respond(_):
        if next(turns) >= ANSWERED and not release.is_set():
            held.release()
            release.wait()

    job.answer(respond)
    with child(job) as process:
        try:
            assert all(held.acquire(timeout=120) for _ in range(IN_FLIGHT))
            yield process, release
        finally:
            release.set()


def resume(job):
    """How many calls were paid for twice, once the run is finished and found whole."""
    job.run()
    assert job.column("row") == list(range(1, ROWS + 1))
    assert job.column("status") == ["ok"] * ROWS
    return sum(count - 1 for count in Counter(job.asked()).values())


def wait_until_stopping(process):
    assert any("Stopping" in line for line in process.stderr)


def test_ctrl_c_keeps_the_calls_in_flight(job):
    with stalled(job) as (process, release):
        process.send_signal(signal.SIGINT)
        wait_until_stopping(process)
        release.set()
        said = process.stderr.read()
        assert process.wait() == 130
    assert f"{ANSWERED + IN_FLIGHT} of {ROWS} rows are done" in said and "Traceback" not in said
    assert resume(job) == 0


def test_a_second_signal_does_not_wait_for_a_server_that_hangs(job):
    job.graph = "fallacy_warm_up"
    with stalled(job) as (process, _):
        process.send_signal(signal.SIGTERM)
        wait_until_stopping(process)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 143
    resume(job)
    assert len(job.server.requests) == 3 * ROWS + IN_FLIGHT


def test_kill_9_costs_only_the_calls_in_flight_and_frees_the_output(job, monkeypatch, tmp_path):
    with stalled(job) as (process, _):
        with pytest.raises(InputError, match="Another process"):
            job.run()
        with monkeypatch.context() as patch, pytest.raises(InputError, match="Another process"):
            patch.setenv("RHETOGRAPH_HOME", str(tmp_path / "elsewhere"))
            job.run(overwrite=True)
        process.kill()
        process.wait()
    assert resume(job) == IN_FLIGHT


def test_a_full_disk_stops_the_run_with_its_cure(job):
    job.write([f"Claim {number} " + "is popular " * 2000 for number in range(1, ROWS + 1)])
    with child(job, limit=300_000) as process:
        said = process.stderr.read()
        assert process.wait() == 1
    assert "same command to resume" in said and "Traceback" not in said
    assert job.column("row") == list(range(1, len(job.records()) + 1))
    assert resume(job) <= IN_FLIGHT
