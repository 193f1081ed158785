"""The package of docs/architecture.md, really installed, beside one that is broken."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from rhetograph.graphs import as_tool, build, catalogue
from rhetograph.schemas import InputError
from support.docs import blocks
from support.fakes import obliging
from support.installing import run

pytestmark = pytest.mark.slow
TEXT = "Everyone buys it, so it works."
PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{}"
version = "1"

"""
FAULTS = """\
[project.entry-points."rhetograph.schemes"]
crashes = "faulty.crashing:SCHEME"
no_scheme = "faulty:NUMBER"
taken = "faulty:TAKEN"
unwired = "faulty:UNWIRED"
"""
FAULTY = """\
from dataclasses import replace
from rhetograph.graphs import catalogue

NUMBER = 7
TAKEN = catalogue["fallacy_cot"]
UNWIRED = replace(TAKEN, name="unwired", wire=lambda binding: 1 / 0)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug_ins")
    (prompt,), (code,), (points,) = (
        blocks("docs/architecture.md", kind) for kind in ("jinja", "py", "toml")
    )
    files = {
        "one/pyproject.toml": PROJECT.format("defence") + points,
        "one/defence/__init__.py": code,
        "one/defence/prompts/fallacy/defend.jinja": prompt,
        "two/pyproject.toml": PROJECT.format("faulty") + FAULTS,
        "two/faulty/__init__.py": FAULTY,
        "two/faulty/crashing.py": "raise SystemExit('No licence.')",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--target", "site"]
    done = run(sys.executable, "-m", "pip", "install", *flags, "./one", "./two", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(site, monkeypatch, tmp_path):
    """As in a process that has just started."""
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(catalogue, "_added", None)
    monkeypatch.setattr(catalogue, "broken", {})
    monkeypatch.chdir(tmp_path)


def test_the_command_lists_it_and_names_the_broken_ones(site):
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-c", "from rhetograph.interfaces.cli import main; main()"]
    done = subprocess.run(
        [*command, "schemes", "--json"],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert {"fallacy_defence", "fallacy_cot"} <= {each["name"] for each in json.loads(done.stdout)}
    for cause in ("crashes", "from faulty", "No licence.", "neither a Scheme", "is taken"):
        assert cause in done.stderr


def test_run_batch_and_eval_know_it(cli, server):
    model = ("--model", "openai:m", "--json")
    Path("in.csv").write_text(f'text,label\n"{TEXT}",ad_populum\n')
    assert json.loads(cli("run", "fallacy_defence", TEXT, *model).out)["label"] == "ad_populum"
    assert "strongest case" in server.requests[0]["messages"][-1]["content"]
    batch = json.loads(cli("batch", "fallacy_defence", "in.csv", "--out", "out.csv", *model).out)
    assert batch["labels"] == {"ad_populum": 1}
    assert json.loads(cli("eval", "fallacy_defence", "in.csv", *model).out)["n"] == 1
    assert "defend" in cli("schemes", "fallacy_defence").out


def test_it_is_a_tool_and_a_detector_and_its_prompt_can_be_replaced():
    Path("mine/fallacy").mkdir(parents=True)
    Path("mine/fallacy/defend.jinja").write_text("Praise this: {{ text }}")
    model = obliging({"charged the passage": "Guilty"})
    assert (
        as_tool("fallacy_defence", model=model).invoke({"text": TEXT}).startswith("1. Ad populum")
    )
    check = build(
        "check", model=model, detector="fallacy_defence", checks="fallacy", prompts="mine"
    )
    assert [each["label"] for each in check.invoke({"text": TEXT})["findings"]] == ["ad_populum"]
    assert f"Praise this: {TEXT}" in [call[-1].text for call in model.calls]


def test_it_is_served_though_another_cannot_be_built(caplog):
    served = runpy.run_module("rhetograph.graphs.served")
    assert served["fallacy_defence"].name == "fallacy_defence" and "unwired" not in served
    assert "unwired was left out: ZeroDivisionError" in caplog.text


def test_asking_for_a_broken_one_says_why_it_is_missing():
    with pytest.raises(InputError, match=r"crashes = faulty\.crashing:SCHEME.*No licence"):
        build("crashes")
