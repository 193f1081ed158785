"""Concurrency, rate limits, cost, the cache, and faults that stop a run."""

import json
import threading
import time

import pytest

from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError, ModelError
from support.fakes import fill
from support.processes import free_port
from support.server import completion, fault

AT_ONCE = {"Retry-After": "0"}


class Crowd:
    """Counts the requests that are being answered at the same moment."""

    def __init__(self):
        self.now = self.most = 0
        self.lock = threading.Lock()

    def __enter__(self):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
            return self.now

    def __exit__(self, *_):
        with self.lock:
            self.now -= 1


def test_concurrency_bounds_the_requests_of_fan_outs_too(job):
    job.graph = "persuasion_per_strategy"
    job.write(4)
    crowd, three = Crowd(), threading.Barrier(3, timeout=60)

    def respond(request):
        with crowd:
            if len(job.server.requests) <= 3:
                three.wait()
            time.sleep(0.01)
        return json.dumps(fill(request["messages"][-1]["content"]))

    job.server.respond = respond
    assert job.run(concurrency=3)["statuses"] == {"ok": 4}
    assert (crowd.most, len(job.server.requests)) == (3, 24)


def test_a_rate_limit_narrows_the_run_and_loses_no_row(job):
    job.write(40)
    crowd = Crowd()

    def respond(_):
        with crowd as place:
            if place <= 3:
                return time.sleep(0.03)
        return fault(429, "Slow down.", headers={"Retry-After": "0.05"})

    job.answer(respond)
    assert job.run(concurrency=24)["statuses"] == {"ok": 40}
    assert len(job.server.requests) < 100


def test_any_providers_rate_limit_pauses_the_run(job):
    job.write(2)
    times = []

    def reply(_):
        times.append(time.monotonic())
        return ModelError("Slow down.", "rate_limit") if len(times) == 1 else "ad_populum"

    job.run(model=ScriptedModel(default=reply), concurrency=1)
    assert times[1] - times[0] >= 1


def test_identical_prompts_are_asked_once_even_across_runs(job):
    job.write(["Claim 1", "Claim 2"] * 10)
    assert job.run()["statuses"] == {"ok": 20}
    job.run(overwrite=True)
    assert sorted(job.asked()) == [1, 2]
    job.run(overwrite=True, cache=False)
    assert sorted(job.asked()) == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (fault(401), "API key"),
        (fault(429, "You exceeded your current quota.", code="insufficient_quota"), "quota"),
        (fault(503, headers=AT_ONCE), "HTTP 503"),
        (fault(409), "HTTP 409"),
    ],
)
def test_a_fault_of_the_server_stops_the_run_early_and_is_resumed(job, cli, reply, words):
    job.write(40)
    job.answer(lambda n: reply if n > 2 else None)
    done = cli(*job.arguments("--concurrency", "1"))
    assert done.code == 1 and words in done.err and "2 of 40 rows are done" in done.err
    assert max(job.asked()) < 30
    job.answer(lambda _: None)
    job.run()
    assert job.column("status") == ["ok"] * 40


def test_a_dead_server_fails_even_a_short_run(job, monkeypatch):
    job.write(2)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    with pytest.raises(ModelError, match="connect"):
        job.run()


def test_the_cost_limit_is_kept_over_all_sessions(job, cli):
    job.write(30)
    job.answer(lambda _: completion("ad_populum", prompt_tokens=100_000))
    first = job.run(max_cost=0.5)
    each = job.records()[0]["usage"]["cost_usd"]
    assert first["stopped"] == "max_cost" and 0.5 - each < first["usage"]["cost_usd"] <= 0.5
    assert len(job.server.requests) == int(0.5 / each)
    again = cli(*job.arguments("--max-cost", "0.5"))
    assert again.code == 0 and "cost limit" in again.err
    assert len(job.server.requests) == int(0.5 / each)
    last = job.run(max_cost=100)
    assert (last["stopped"], sorted(job.asked())) == (None, list(range(1, 31)))
    assert last["usage"]["cost_usd"] == pytest.approx(30 * each)


def test_a_cost_limit_that_cannot_be_kept_is_not_ignored(job):
    job.write(20)
    with pytest.raises(InputError, match="price"):
        job.run(model="openai:home-made", max_cost=1)
    job.answer(lambda _: completion("ad_populum", prompt_tokens=0))
    summary = job.run(max_cost=1)
    assert (summary["stopped"], summary["usage"]["cost_usd"]) == ("max_cost", None)
    assert summary["done"] < 10


def test_a_dry_run_foresees_the_calls_and_the_prompts(job):
    job.write([f"Claim {n} " + "is popular " * (n % 90) for n in range(100)] * 2 + [""])
    estimate = job.run(dry_run=True)
    assert (job.server.requests, job.out.exists()) == ([], False)
    assert (estimate["rows"], estimate["calls"]) == (201, 100)
    assert estimate["cost_usd"] > 0
    job.run()
    sent = sum(len(m["content"]) for request in job.server.requests for m in request["messages"])
    assert estimate["input_tokens"] == pytest.approx(sent / 4, rel=0.05)
    after = job.run(dry_run=True)
    assert (after["done"], after["calls"]) == (201, 0)


@pytest.mark.parametrize(
    ("graph", "calls"), [("fallacy_warm_up", 3 * 70), ("fallacy_generated_definitions", 70 + 1)]
)
def test_a_dry_run_counts_every_round_and_a_shared_one_once(job, graph, calls):
    job.graph = graph
    job.write(70)
    assert job.run(dry_run=True)["calls"] == calls
