"""What goes in and what comes out."""

import csv
import json
import time

import pytest

from rhetograph.batch import run_batch
from rhetograph.graphs import build, catalogue
from rhetograph.schemas import InputError
from support.fakes import obliging
from support.server import fault


def test_a_row_is_the_graphs_result_with_its_number_and_columns(job):
    job.write(["Everyone buys it."])
    job.run()
    (record,) = job.records()
    alone = build(job.graph, model="openai:gpt-5.4-mini").invoke({"text": "Everyone buys it."})
    own = {"row": 1, "input": {"id": "001", "text": "Everyone buys it."}}
    assert record | {"usage": None} == alone | own | {"usage": None}
    assert (record["label"], record["usage"]["calls"]) == ("ad_populum", 1)


def test_rows_come_out_in_order_however_they_finish(job):
    job.write(12)
    job.answer(lambda n: time.sleep((12 - n) / 100) or ("straw_man" if n % 2 else None))
    summary = job.run()
    assert job.column("row") == list(range(1, 13))
    assert job.column("label") == ["straw_man", "ad_populum"] * 6
    assert summary["labels"] == {"straw_man": 6, "ad_populum": 6}
    assert (summary["usage"]["calls"], summary["usage"]["input_tokens"]) == (12, 1200)


def test_a_bad_row_has_its_status_and_cause_and_the_rest_go_on(job):
    job.write(["Claim 1", " ", "x" * 100_001, "Claim 4", "Claim 5", "Claim 6", "Claim 7"])
    replies = {
        4: fault(400, "Blocked by the content filter.", code="content_filter"),
        5: fault(400, "The prompt is too long.", code="context_length_exceeded"),
        6: "Bananas.",
    }
    job.answer(replies.get)
    summary = job.run()
    assert job.column("status") == ["ok", "error", "error", "refused", "error", "unparsed", "ok"]
    assert job.column("label") == ["ad_populum", *[None] * 5, "ad_populum"]
    causes = job.column("error")
    assert "empty" in causes[1] and "too long" in causes[2] and "context window" in causes[4]
    assert (summary["done"], summary["failed"]) == (7, 5)
    assert summary["usage"]["cost_usd"] > 0
    assert summary["warnings"][0].startswith("Row 2: ")


def test_many_empty_rows_do_not_stop_a_run(job):
    job.write([""] * 30 + ["Claim 31"])
    assert job.run()["statuses"] == {"error": 30, "ok": 1}


@pytest.mark.parametrize(
    # `classify` has no weights of its own, and tests/evals/test_with_weights.py runs it.
    "name",
    [n for n in catalogue if "text" in catalogue[n].task.input.model_fields and n != "classify"],
)
def test_every_graph_that_takes_a_text_can_be_estimated_and_run(name, tmp_path):
    file, out = tmp_path / "in.csv", tmp_path / "out.csv"
    file.write_text("Text,Topic\nEveryone I know buys it so it must work.,uniforms\n")
    model = obliging()
    estimate = run_batch(name, file, model=model, dry_run=True)
    assert not model.calls
    summary = run_batch(name, file, out, model=model)
    assert summary["done"] == 1 and "error" not in summary["statuses"]
    assert summary["usage"]["calls"] == len(model.calls)
    assert bool(estimate["calls"]) == bool(model.calls)


def test_no_cell_of_a_csv_can_run_as_a_formula(job, tmp_path):
    attacks = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1"]
    job.file, job.out = tmp_path / "in.jsonl", tmp_path / "out.csv"
    rows = [{"text": text, "=head": "007", "label": "mine", "score": -1.5} for text in attacks]
    job.file.write_text("\n".join(map(json.dumps, rows)))
    job.server.respond = lambda _: json.dumps({"label": "ad_populum", "explanation": "=A1"})
    job.run(explain=True)
    with job.out.open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.DictReader(file))
    assert [row["text"] for row in written] == [f"'{text}" for text in attacks]
    kept = {"'=head": "007", "input_label": "mine", "label": "ad_populum", "score": "-1.5"}
    assert (kept | {"row": "1", "explanation": "'=A1"}).items() <= written[0].items()


def test_odd_characters_keep_a_row_to_one_line(job, tmp_path):
    job.file = tmp_path / "in.jsonl"
    rows = [{"text": "one\u2028two\x85 😀", "n": [1, None]}, {"text": "half \ud83d"}]
    job.file.write_text("\n".join(map(json.dumps, rows)))
    job.run()
    assert (job.column("input"), job.column("status")) == (rows, ["ok", "error"])


def test_a_stance_takes_its_topic_from_a_column_or_for_all_rows(job):
    job.graph = "stance_direct"
    job.server.respond = lambda _: "For"
    job.file.write_text("Comment, Debate \nGood.,tolls\nBad.,\n")
    with pytest.raises(InputError, match="'Comment', 'Debate'"):
        job.run()
    job.run(topic_column="debate")
    assert job.column("status") == ["ok", "error"]
    assert "tolls" in json.dumps(job.server.requests[0])
    job.run(topic="zoos", overwrite=True)
    assert job.column("label") == ["for", "for"]
    assert "zoos" in json.dumps(job.server.requests[-1])


def test_a_broken_file_is_refused_before_any_call(job, cli):
    job.file.write_text('id,text\n1,fine\n2,"open\n3,lost\n')
    done = cli(*job.arguments())
    assert (done.code, job.server.requests, job.out.exists()) == (2, [], False)
    assert "line 3" in done.err


@pytest.mark.parametrize(
    "flags",
    [
        ["--concurrency", "0"],
        ["--max-cost", "nan"],
        ["--set", "overwrite=true"],
        ["--topic", "zoos"],
        ["--workers", "2"],
        ["--text-column", "words"],
        ["--out", "out.ods"],
        ["--slim"],
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(job, cli, flags):
    job.write(1)
    assert (cli(*job.arguments(*flags)).code, job.out.exists()) == (2, False)


def test_the_summary_goes_to_stdout_and_progress_to_stderr(job, cli):
    job.write(["Claim 1", ""])
    done = cli(*job.arguments())
    assert done.code == 0 and "2 of 2, 1 failed" in done.out and "ad_populum 1" in done.out
    assert "tokens" in done.err and "Row 2" in done.err
    assert json.loads(cli(*job.arguments("--json")).out)["statuses"] == {"ok": 1, "error": 1}
