"""The same command resumes, and nothing else touches the output."""

import json
import os
import signal
from contextlib import nullcontext

import pytest

from rhetograph.batch.jobs import BatchJob, Item
from rhetograph.batch.journal import read_run
from rhetograph.batch.runner import run_items
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas import InputError
from support.fakes import fill
from support.server import fault

BUSY = fault(503, headers={"Retry-After": "0"})


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_output_cut_anywhere_is_made_whole_without_a_call(job, name):
    job.out = job.out.with_name(name)
    job.write(["Claim 1\nin two lines, é", "", "Claim 3"])
    job.run()
    whole = job.out.read_bytes()
    for size in [*range(0, len(whole), len(whole) // 9), 2, len(whole) - 1, len(whole)]:
        job.out.write_bytes(whole[:size])
        job.run()
        assert job.out.read_bytes() == whole
    assert len(job.server.requests) == 2


def test_a_journal_cut_in_mid_line_loses_only_that_row(job, home):
    job.write(3)
    job.run(concurrency=1)
    (rows,) = home.rglob("rows.jsonl")
    rows.write_bytes(rows.read_bytes().partition(b'"row":3')[0])
    job.out.write_bytes(b"")
    job.run()
    assert (job.column("row"), len(job.server.requests)) == ([1, 2, 3], 3)


def test_only_rows_that_failed_for_a_passing_cause_are_tried_again(job):
    job.write(5)
    job.answer({2: BUSY, 4: fault(400, "The prompt is too long.")}.get)
    assert "Run again" in job.run()["warnings"][-1]
    assert job.column("status") == ["ok", "error", "ok", "error", "ok"]
    job.server.requests.clear()
    job.answer(lambda _: None)
    job.run()
    assert (job.column("status"), job.asked()) == (["ok", "ok", "ok", "error", "ok"], [2])


def test_a_vote_that_was_lost_to_a_passing_cause_is_asked_again(job):
    job.graph = "stance_vote"
    job.write(1)

    def respond(request):
        return json.dumps(fill(request["messages"][-1]["content"]))

    job.server.respond = lambda request: BUSY if 1 <= len(job.asked()) <= 3 else respond(request)
    job.run(thesis="Zoos should close.", concurrency=1)
    assert [vote["status"] for vote in job.records()[0]["votes"]].count("error") == 1
    job.run(thesis="Zoos should close.")
    assert [vote["status"] for vote in job.records()[0]["votes"]] == ["ok"] * 4
    assert len(job.server.requests) == 3 + 4


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": "openai:other"}, "model was 'openai:gpt-5.4-mini' and is now 'openai:other'"),
        ({"explain": True}, "explain was False and is now True"),
        ({"taxonomy": "logic"}, "taxonomy was"),
        ({"text_column": "id"}, "text column was 'text'"),
    ],
)
def test_a_changed_setting_is_refused_with_the_reason(job, change, reason):
    job.write(2)
    job.run()
    before = job.out.read_bytes()
    with pytest.raises(InputError, match=reason):
        job.run(**change)
    assert job.out.read_bytes() == before


def test_a_changed_store_is_refused(job):
    job.graph = "fallacy_few_shot"
    job.write(1)
    store = ExampleStore("mine")
    store.add([Example(text="All do it.", label="ad_populum")], taxonomy="general")
    job.run(example_store="mine")
    store.add([Example(text="You are a fool.", label="ad_hominem")], taxonomy="general")
    with pytest.raises(InputError, match="store was 'mine"):
        job.run(example_store="mine")


def test_what_cannot_change_an_answer_may_change(job):
    job.write(2)
    job.run()
    job.file.write_text(job.file.read_text().replace(",", ";"), "utf-16")
    assert job.run(concurrency=2, timeout=9, explain=False)["done"] == 2


def test_a_changed_input_is_refused_until_the_output_is_gone(job):
    job.write(2)
    job.run()
    job.write(3)
    with pytest.raises(InputError, match="input has changed"):
        job.run()
    job.out.unlink()
    assert job.run()["done"] == 3


def test_an_input_that_changes_during_the_run_stops_it(job):
    job.write(5)
    job.answer(lambda _: os.utime(job.file, (1, 1)))
    with pytest.raises(InputError, match="changed while"):
        job.run(concurrency=1)


def test_two_signals_at_once_do_not_pass_for_a_finished_run(job, monkeypatch):
    job.write(5)
    both = [signal.SIGINT, signal.SIGINT]
    monkeypatch.setattr("rhetograph.batch.session.deferred_signals", lambda: nullcontext(both))
    with pytest.raises(KeyboardInterrupt):
        job.run()


def test_a_mistyped_model_leaves_nothing_in_the_way(job, cli):
    job.write(2)
    job.answer(lambda _: fault(404))
    assert cli(*job.arguments("--model", "openai:gtp")).code == 1
    job.answer(lambda _: None)
    assert job.run()["statuses"] == {"ok": 2}


def test_a_file_that_is_not_this_runs_is_only_replaced_when_asked(job):
    job.write(2)
    job.out.write_text("precious")
    with pytest.raises(InputError, match="--overwrite"):
        job.run()
    assert job.out.read_text() == "precious"
    job.run(overwrite=True)
    edited = job.out.read_text().replace("ad_populum", "my opinion")
    job.out.write_text(edited)
    with pytest.raises(InputError, match="was changed"):
        job.run()
    assert job.out.read_text() == edited


def test_the_input_is_never_the_output(job):
    job.write(1)
    job.out = job.file.with_name("link.csv")
    job.out.symlink_to(job.file)
    with pytest.raises(InputError, match="is the input"):
        job.run(overwrite=True)


def test_items_in_memory_have_their_own_context_and_repeat(server, tmp_path):
    inputs = {"text": "Everyone buys it."}
    items = [
        Item(inputs, {"gold": "secret"}),
        Item(inputs, repeat=1),
        Item(inputs, context={"temperature": 1}),
        Item(inputs),
    ]
    run_items(BatchJob("fallacy_zero_shot", "openai:m"), items, tmp_path, about={"split": "dev"})
    assert sorted(request["temperature"] for request in server.requests) == [0, 0, 1]
    assert "secret" not in json.dumps(server.requests)
    run = read_run(tmp_path)
    assert (run.total, run.done, run.settings["split"]) == (4, 4, "dev")
    assert [record["input"] for record in run] == [{"gold": "secret"}, {}, {}, {}]


def test_a_run_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer"):
        read_run(tmp_path)
