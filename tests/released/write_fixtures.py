"""Writes everything in `fixtures/`, with the released code. Its texts are model-written.

Nothing here is rewritten to make a test pass: the files stand for what users have on disk.
To add a fixture, run this file in a checkout of the release, whose folder is called `rhetograph`:

    git worktree add ../released/rhetograph 010b307
    cp -r tests/released ../released/rhetograph/tests/
    cd ../released/rhetograph && PYTHONPATH=.. pytest tests/released/write_fixtures.py

Then copy `tests/released/fixtures` back.
"""

import csv
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from released import scene, surface
from released.scene import MARKS, TEAM, WITH_MODEL

import rhetograph.graphs
from rhetograph.retrieval import ExampleStore
from support.server import Response, fault

OUT = scene.HERE / "fixtures"
TAXONOMY = """format = 1

[[labels]]
id = "ad_populum"

[[labels]]
id = "false_urgency"
name = "Now or never"
definition = "Presses for a decision with a deadline that has no bearing on the product's worth."
aliases = ["rush"]
logical_form = "[X] ends soon, so [X] is worth having."
legitimate_when = "The deadline is real and the worth is shown apart from it."
includes = ["sunk_cost"]

[[labels]]
id = "no_fallacy"
"""
FORMS = {
    "ad_populum": "Everyone on our street owns this {}, so it must be the best.",
    "rush": "The offer on this {} ends at midnight, so it is worth every penny.",
    "no_fallacy": "The {} weighs two kilos and comes in a cardboard box.",
}
THINGS = ("bicycle", "camera", "drill", "easel", "fridge", "guitar", "hammock", "iron")


def write_json(name, sections):
    """One line for each entry of each section."""
    parts = [
        f'"{title}": {{\n'
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v, separators=',:')}" for k, v in part.items())
        + "\n}"
        for title, part in sections.items()
    ]
    (OUT / name).write_text("{\n" + ",\n".join(parts) + "\n}\n")


def write_inputs():
    forms = list(FORMS.items()) * 2
    train = [(form.format(x), label, "train") for label, form in FORMS.items() for x in THINGS]
    test = [(form.format(x), label, "test") for (label, form), x in zip(forms, MARKS, strict=False)]
    comments = [(f"00{n}", forms[0][1].format(x)) for n, x in enumerate(MARKS)]
    tables = {
        "labelled.csv": [("text", "label", "split"), *train, *test],
        "comments.csv": [("id", "text"), *comments],
    }
    for name, rows in tables.items():
        with Path(name).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    Path("one.jsonl").write_text(json.dumps({"text": scene.ARTICLE}) + "\n")


def chatting(request):
    last = request["messages"][-1]
    if not request.get("tools") and not request.get("stream"):
        return scene.answer(request)
    if last["role"] == "user" and scene.ARTICLE in last["content"]:
        call = {"name": "check_text", "arguments": json.dumps({"text": scene.ARTICLE})}
        calls = [{"index": 0, "id": "call_1", "type": "function", "function": call}]
        return Response(**scene.stream(tool_calls=calls))
    return Response(**scene.stream(content="Be careful with it."))


def test_write(cli, server, home, tmp_path, monkeypatch):
    code = Path(rhetograph.graphs.__file__).parent
    assert subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=code).startswith(b"010b307")
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    described = {name: getattr(surface, name)() for name in ("python", "graphs", "tools", "mcp")}
    write_json("surface.json", described | {"commands": surface.commands(cli)})

    def run(*arguments, code=0, **options):
        outcome = cli(*arguments, **options)
        assert outcome.code == code, outcome.err
        return outcome.out

    def keep(source, name):
        if source.suffix == ".sqlite":
            with closing(sqlite3.connect(source)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            left_out = shutil.ignore_patterns("*.lock", "*.html", "replies.sqlite*")
            shutil.copytree(source, OUT / name, ignore=left_out)
        else:
            shutil.copy(source, OUT / name)

    monkeypatch.chdir(tmp_path)
    scene.at_fixed_address(server, monkeypatch)
    server.respond = scene.answer
    write_inputs()
    (home / "taxonomies").mkdir()
    (home / "taxonomies/sales.toml").write_text(TAXONOMY)

    run("store", "add", "team", "labelled.csv", "--taxonomy", "sales", "--embedder", "hashed")
    run("store", "learn", "team", *WITH_MODEL, "--set", "per_class=3", "--set", "candidates=1")
    run("store", "calibrate", "team", *WITH_MODEL)
    # It explains the examples that it shows, which starts the store's log.
    run("run", "fallacy_dynamic_patterns", scene.ARTICLE, *WITH_MODEL, *TEAM)
    shutil.rmtree(home / "cache/replies")
    results = {}
    for name, graph in described["graphs"].items():
        if "text" in graph["input"]:
            run(*scene.cached_command(name, graph["options"]))
            results[name] = scene.essence(json.loads(Path(f"one-{name}.jsonl").read_text()))
            assert results[name]["status"] == "ok", results[name]
            Path(f"one-{name}.jsonl").unlink()
    keep(home / "cache/replies/replies.sqlite", "replies.sqlite")

    scores = {}
    for name, arguments in scene.FINISHED_EVALS.items():
        printed = run(*scene.eval_command(*arguments), "--out", f"runs/{name}")
        scores[name] = scene.essence(json.loads(printed))
    scores["compared"] = scene.essence(
        json.loads(run("compare", "runs/plain", "runs/store", "--json"))
    )

    def until_third_row(request):
        return fault(401) if MARKS[2] in json.dumps(request) else scene.answer(request)

    server.respond = until_third_row
    for out in scene.BATCHES:
        run(*scene.batch_command(out), "--no-cache", code=1)
        journal = sha256(bytes(Path(out).resolve())).hexdigest()[:16]
        keep(home / "batches" / journal, f"journals/{out}")
    for arguments in scene.STOPPED_EVALS.values():
        run(*scene.eval_command(*arguments), "--no-cache", code=1)

    server.respond = chatting
    pasted = f'"""Can I trust this?\n\n{scene.ARTICLE}\n"""\n'
    run("chat", "--thread", "tonic", *WITH_MODEL, *TEAM, stdin=pasted.encode())

    store = ExampleStore("team")
    records = {each.id: each.model_dump(mode="json") for each in store.records()}
    write_json("expected.json", {"results": results, "scores": scores, "records": records})
    keep(tmp_path, "work")
    for name in ("taxonomies", "stores", "runs", "chats/threads.sqlite"):
        keep(home / name, f"home/{name}")
    local = [str(each).encode() for each in (home.parent, code.parent, server.server_address[0])]
    for path in (each for each in OUT.rglob("*") if each.is_file()):
        assert not any(each in path.read_bytes() for each in local), path
