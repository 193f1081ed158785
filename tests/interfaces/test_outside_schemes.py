"""The commands, on a scheme that has a task, inputs, options and a result of its own."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from pydantic import BaseModel, create_model

from rhetograph.graphs import catalogue
from rhetograph.graphs.core import registry
from rhetograph.models.form import Choice
from rhetograph.schemas.options.base import Options


class Ticket(BaseModel):
    text: str
    desk: str
    age: int = 0


class Triaged(BaseModel):
    label: str
    examples: list[str]


class TriageOptions(Options):
    # `batch` and `eval` have keywords of these names.
    engine: str = "plain"
    limit: int = 9


class State(TypedDict, total=False):
    text: str
    desk: str
    age: int
    label: str
    examples: list[str]


def wire(binding):
    def triage(state):
        label = "Bug report" if "broke" in state["text"] else "Praise"
        return {"label": label, "examples": [f"{state['desk']}, {state.get('age', 'new')}"]}

    return StateGraph(State).add_node(triage).add_edge(START, "triage")


@pytest.fixture(autouse=True)
def offer(monkeypatch, tmp_path):
    """Puts the scheme in the catalogue, with these options."""
    ours = catalogue["fallacy_zero_shot"]
    choices = (Choice("Bug report", "bug", ("defect",)), Choice("Praise", "praise"))
    task = replace(
        ours.task, name="triage", input=Ticket, result=Triaged, choices=lambda _: choices
    )

    def with_options(options):
        scheme = replace(ours, name="triage", task=task, options=options, steps=(), wire=wire)
        monkeypatch.setattr(registry, "catalogue", {**catalogue, "triage": scheme})

    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(
        "text,Desk,age,label\nIt broke.,north,3,defect\nLovely.,south,,praise\nHm.,east,1,bug\n"
    )
    with_options(TriageOptions)
    return with_options


def test_run_takes_its_inputs_and_shows_its_result(cli):
    outcome = cli("run", "triage", "It broke.", "--input", "desk=north")
    assert "Bug report" in outcome.out and "north, new" in outcome.out, outcome.err
    assert cli("run", "triage", "It broke.", "--input", "dsk=north").code == 2


def test_batch_finds_its_inputs_in_columns(cli):
    command = ("batch", "triage", "in.csv", "--out", "out.csv", "--set", "engine=other")
    assert cli(*command, "--dry-run").code == 0
    assert json.loads(cli(*command, "--json").out)["labels"] == {"Praise": 2, "Bug report": 1}
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        shown = [json.loads(row["examples"])[0] for row in csv.DictReader(file)]
    assert shown == ["north, 3", "south, new", "east, 1"]
    assert "engine was 'other'" in cli(*command[:-2]).err


@pytest.mark.parametrize("command", [("batch", "--out", "out.csv"), ("eval",)])
def test_a_missing_column_is_named(cli, command):
    Path("in.csv").write_text("text,label\nIt broke.,bug\n")
    outcome = cli(command[0], "triage", "in.csv", *command[1:])
    assert (outcome.code, "'desk'" in outcome.err) == (2, True)


def test_eval_scores_it_on_its_own_labels(cli):
    summary = json.loads(cli("eval", "triage", "in.csv", "--set", "limit=1", "--json").out)
    assert (summary["n"], summary["task"], summary["options"]["limit"]) == (3, "labels", 1)
    assert summary["accuracy"] == pytest.approx(2 / 3)
    assert cli("eval", "triage", "in.csv", "--out", "other").code == 0
    assert cli("compare", summary["out"], "other").code == 0
    Path("in.csv").write_text("text,desk,label\nIt broke.,north,bgu\n")
    outcome = cli("eval", "triage", "in.csv")
    assert outcome.code == 2 and "Row 1" in outcome.err and "bgu" in outcome.err


@pytest.mark.parametrize("default", [None, 5, ("a", "b")])
def test_an_option_added_since_is_no_change_while_at_its_default(cli, offer, default):
    batch = ("batch", "triage", "in.csv", "--out", "out.jsonl")
    evaluate = ("eval", "triage", "in.csv", "--json")
    assert cli(*batch).code == 0
    folder = json.loads(cli(*evaluate).out)["out"]
    kind = int | tuple[str, ...] | None
    offer(create_model("Later", __base__=TriageOptions, added=(kind, default)))
    for same in ((), ("--set", f"added={json.dumps(default)}")):
        assert "Resuming" in cli(*batch, *same).err
    assert json.loads(cli(*evaluate).out)["out"] == folder
    assert "added was not set and is now 7" in cli(*batch, "--set", "added=7").err
    assert json.loads(cli(*evaluate, "--set", "added=7").out)["out"] != folder
