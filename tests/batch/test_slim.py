"""The slim output, as a CSV and as a workbook."""

import csv
import json
import zipfile

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from rhetograph.batch import run_batch
from rhetograph.graphs import build
from rhetograph.schemas import InputError, ModelError
from support.server import fault

POPULAR = "Everyone in town drinks this tea."


def read(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(params=["out.csv", "out.xlsx"])
def slim(request, job):
    job.out = job.out.with_name(request.param)
    return job


def test_it_has_the_columns_the_label_the_status_and_each_probability(slim, store, three):
    slim.file.write_text(f"id,text,label\n007,,mine\n008,{POPULAR},\n")
    options = {"example_store": store, "taxonomy": three}
    run_batch("fallacy_store", slim.file, slim.out, slim=True, **options)
    shares = build("fallacy_store", **options).invoke({"text": POPULAR})["probabilities"]
    header, failed, good = read(slim.out)
    assert header == [
        "id",
        "text",
        "input_label",
        "label",
        "status",
        *(f"p_{x}" for x in three.ids),
    ]
    assert failed == ["007", "", "mine", "", "error", "", "", ""]
    assert good[:5] == ["008", POPULAR, "", "ad_populum", "ok"]
    assert list(map(float, good[5:])) == pytest.approx([shares[x] for x in three.ids])


def test_a_stopped_run_shows_its_rows_and_goes_on(slim, cli):
    slim.write(4)
    slim.answer(lambda number: number == 3 and fault(401, "Bad key."))
    with pytest.raises(ModelError):
        slim.run(slim=True, concurrency=1, cache=False)
    assert [row[0] for row in read(slim.out)] == ["id", "001", "002"]
    slim.answer(lambda number: None)
    slim.server.requests.clear()
    assert cli(*slim.arguments("--slim", "--no-cache")).code == 0
    assert not {1, 2} & set(slim.asked())
    assert [row[2:] for row in read(slim.out)] == [["label", "status"], *[["ad_populum", "ok"]] * 4]


def test_a_file_cut_short_is_made_whole_and_an_edited_one_is_left_alone(slim):
    slim.write(3)
    slim.run(slim=True)
    rows, whole = read(slim.out), slim.out.read_bytes()
    slim.out.write_bytes(whole[:70])
    slim.run(slim=True)
    assert (read(slim.out), len(slim.asked())) == (rows, 3)
    slim.out.write_bytes(b"My own notes.")
    with pytest.raises(InputError, match="was changed"):
        slim.run(slim=True)
    assert slim.out.read_bytes() == b"My own notes."


@pytest.mark.parametrize("first", [True, False])
def test_a_csv_is_slim_or_not_until_it_is_overwritten(job, first):
    job.out = job.out.with_suffix(".csv")
    job.write(1)
    job.run(slim=first)
    with pytest.raises(InputError, match="--slim"):
        job.run(slim=not first)
    job.run(slim=not first, overwrite=True)
    assert ("row" in read(job.out)[0]) == first


def test_a_workbook_holds_every_text_as_it_was_and_no_formula(job, tmp_path):
    texts = ["=1+1", "@SUM(A1)", "#N/A", "007", " a\r\nb ", "bell\x07", "_x0041_", "<r>😀</r>"]
    job.file, job.out = tmp_path / "in.jsonl", tmp_path / "out.xlsx"
    job.file.write_text("".join(json.dumps({"text": t, "=2": 2**60}) + "\n" for t in texts))
    job.run()
    assert [row[:2] for row in read(job.out)] == [["text", "=2"], *([t, str(2**60)] for t in texts)]
    assert {c.data_type for row in openpyxl.load_workbook(job.out).active for c in row} == {"s"}
    with zipfile.ZipFile(job.out) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_slim_csv_runs_no_formula_either(job):
    job.out = job.out.with_suffix(".csv")
    job.write(["=1+1"])
    job.run(slim=True)
    assert read(job.out)[1][1] == "'=1+1"


@pytest.mark.parametrize(
    ("graph", "text", "cause"),
    [("fallacy_zero_shot", "😀" * 16_384, "32,767"), ("check", "Short.", "no label")],
    ids=["overlong", "unlabelled"],
)
def test_what_a_workbook_cannot_show_is_refused_before_any_call(job, graph, text, cause):
    job.graph, job.out = graph, job.out.with_suffix(".xlsx")
    job.write([text])
    with pytest.raises(InputError, match=cause):
        job.run()
    assert not job.asked() and not job.out.exists()
