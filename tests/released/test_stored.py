"""Whatever the first release stored opens whole and carries on. See `write_fixtures.py`."""

import csv
import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest
from released import scene
from released.scene import ARTICLE, MARKS, MODEL, POPULAR, TEAM, WITH_MODEL
from released.surface import lost

from rhetograph.graphs import build
from rhetograph.retrieval import Example, ExampleStore
from support.server import Response

FIXTURES = scene.HERE / "fixtures"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
GRAPHS = json.loads((FIXTURES / "surface.json").read_text())["graphs"]


@pytest.fixture(autouse=True)
def _as_it_was_left(home, server, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "home", home, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "work", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    server.respond = scene.answer


@pytest.fixture
def run(cli):
    def printed(*arguments, **options):
        outcome = cli(*arguments, **options)
        assert outcome.code == 0, outcome.err
        return outcome.out

    return printed


def by_place(value):
    """With lists as mappings, so that their order and length count."""
    if isinstance(value, list):
        value = {"length": len(value)} | {str(place): each for place, each in enumerate(value)}
    if isinstance(value, dict):
        return {key: by_place(each) for key, each in value.items()}
    return value


def assert_keeps(was, now):
    assert not (gone := list(lost(by_place(was), by_place(scene.essence(now))))), gone


def asked(server):
    """The rows that the model was asked about."""
    return [mark for mark in MARKS if mark in json.dumps(server.requests)]


def stopped(out, home):
    """A journal's folder is named after its output's path, so it is put in place here."""
    folder = home / "batches" / sha256(bytes(Path(out).resolve())).hexdigest()[:16]
    return shutil.copytree(FIXTURES / "journals" / out, folder)


def test_a_store_opens_whole_and_takes_more():
    store = ExampleStore("team")
    assert list(EXPECTED["records"]) == [each.id for each in store.records()]
    assert store.taxonomy.label("false_urgency").name == "Now or never"
    assert store.embedder == "hashed"
    store.add([Example(text="Only three are left, so buy one.", label="false_urgency")])
    records = {each.id: each.model_dump(mode="json") for each in ExampleStore("team").records()}
    assert_keeps(EXPECTED["records"], records)
    assert len(records) == len(EXPECTED["records"]) + 1


@pytest.mark.parametrize("graph", ["fallacy_store", "fallacy_fused"])
def test_a_calibration_still_holds(graph):
    result = build(graph, model=MODEL, store="team", taxonomy="sales").invoke({"text": POPULAR})
    assert (result["label"], result["confidence_source"]) == ("ad_populum", "calibrated")


def test_a_taxonomy_is_read_by_name_and_by_path(server, home):
    server.script("rush")
    for taxonomy in ("sales", home / "taxonomies/sales.toml"):
        graph = build("fallacy_logical_forms", model=MODEL, taxonomy=taxonomy)
        assert graph.invoke({"text": POPULAR})["label"] == "false_urgency"
        assert "[X] ends soon" in json.dumps(server.requests[-1])


@pytest.mark.parametrize("out", scene.BATCHES)
def test_a_stopped_batch_does_only_the_rows_that_are_left(out, run, server, home):
    stopped(out, home)
    before = Path(out).read_bytes()
    assert json.loads(run(*scene.batch_command(out), "--dry-run", "--json"))["done"] == 2
    summary = json.loads(run(*scene.batch_command(out), "--json"))
    assert (summary["statuses"], asked(server)) == ({"ok": 4}, list(MARKS[2:]))
    assert summary["usage"]["calls"] > len(server.requests)
    assert Path(out).read_bytes().startswith(before)
    with Path(out).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file) if out.endswith(".csv") else map(json.loads, file))
    assert [(int(row["row"]), row["status"]) for row in rows] == [(n, "ok") for n in (1, 2, 3, 4)]
    assert all(rows[0].keys() <= row.keys() and None not in row for row in rows)


def test_a_stopped_batch_remembers_what_it_spent_and_what_a_call_costs(run, server, home):
    lines = (stopped("plain.jsonl", home) / "rows.jsonl").read_text().splitlines()
    spent = json.loads(lines[-1])["spent"]
    limit = spent["usage"]["cost_usd"] + spent["dearest"] / 2
    summary = json.loads(run(*scene.batch_command("plain.jsonl"), "--max-cost", limit, "--json"))
    assert (summary["stopped"], summary["done"], server.requests) == ("max_cost", 2, [])


@pytest.mark.parametrize("change", [("--set", "temperature=1"), ("--taxonomy", "logic")])
def test_a_stopped_batch_still_refuses_other_settings(change, cli, home):
    stopped("plain.jsonl", home)
    outcome = cli(*scene.batch_command("plain.jsonl"), *change)
    assert outcome.code == 2
    assert change[1].partition("=")[0] in outcome.err


@pytest.mark.parametrize("graph", EXPECTED["results"])
def test_the_reply_cache_gives_the_same_result_without_a_call(
    graph, run, server, home, monkeypatch
):
    scene.at_fixed_address(server, monkeypatch)
    (home / "cache/replies").mkdir(parents=True)
    shutil.copy(FIXTURES / "replies.sqlite", home / "cache/replies")
    run(*scene.cached_command(graph, GRAPHS[graph]["options"]))
    assert not server.requests, "A prompt has changed, or the key of the cache."
    assert_keeps(EXPECTED["results"][graph], json.loads(Path(f"one-{graph}.jsonl").read_text()))


@pytest.mark.parametrize("name", scene.FINISHED_EVALS)
def test_a_finished_eval_keeps_its_scores_without_a_call(name, run, server):
    again = (*scene.eval_command(*scene.FINISHED_EVALS[name]), "--out", f"runs/{name}")
    for command in (("eval", "--rescore", f"runs/{name}", "--json"), again):
        assert_keeps(EXPECTED["scores"][name], json.loads(run(*command)))
    assert not server.requests


def test_evals_are_compared_with_each_other_and_with_a_new_one(run):
    compared = json.loads(run("compare", "runs/plain", "runs/store", "--json"))
    assert_keeps(EXPECTED["scores"]["compared"], compared)
    run(*scene.eval_command("fallacy_cot"), "--out", "runs/new")
    [dataset] = json.loads(run("compare", "runs/plain", "runs/new", "--json"))["datasets"]
    assert dataset["n"] == len(MARKS)


@pytest.mark.parametrize("name", scene.STOPPED_EVALS)
def test_a_stopped_eval_is_found_by_its_settings_and_finished(name, run, server, home):
    folders = set((home / "runs").iterdir())
    summary = json.loads(run(*scene.eval_command(*scene.STOPPED_EVALS[name])))
    assert Path(summary["out"]) in folders
    assert (summary["statuses"]["ok"], asked(server)) == (4, list(MARKS[2:]))


def test_a_chat_thread_goes_on_with_its_history_and_its_findings(run, server):
    assert run("chat", "--list").startswith("tonic ")
    # Only a stored finding lets the name of a technique through the vetting.
    said = "The second one is name calling."
    server.respond = lambda request: Response(**scene.stream(content=said))
    for question in ("Which is the worst?", "Say that again."):
        printed = run("chat", "--resume", *WITH_MODEL, *TEAM, stdin=question.encode())
        assert printed.strip() == said
    shown = "\n".join(each["content"] or "" for each in server.requests[-1]["messages"])
    for words in (ARTICLE, "Be careful with it.", "A jeer.", "Which is the worst?"):
        assert words in shown
    assert len(server.requests) == 2
