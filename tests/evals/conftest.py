import csv
import re

import pytest

from support import DATA


@pytest.fixture
def benchmarks(monkeypatch):
    """The folder of public benchmarks, where this machine has one."""
    if not (DATA / "logic").is_dir():
        pytest.skip("needs RHETOGRAPH_DATA")
    monkeypatch.setenv("RHETOGRAPH_DATA", str(DATA))
    return DATA


@pytest.fixture
def labelled(tmp_path):
    """Writes rows as a CSV file, under a header given as one string."""

    def write(rows, header="text,label", name="mine.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    return write


@pytest.fixture
def parrot(server):
    """A model behind `server` that answers what the last {{braces}} in its prompt hold."""
    server.respond = lambda request: re.findall(r"\{\{(.*?)\}\}", str(request["messages"]))[-1]
    return "openai:gpt-4o-mini"


@pytest.fixture
def six_rows(labelled):
    """Under `parrot`: three right, two wrong and one unreadable."""
    rows = [
        ("First {{ad_populum}}", "Bandwagon", "blog"),
        ("Second {{ad_populum}}", "Bandwagon", "blog"),
        ("Third {{straw_man}}", "Bandwagon", "blog"),
        ("Fourth {{no_fallacy}}", "none", "forum"),
        ("Fifth {{tu_quoque}}", "none", "forum"),
        ("Sixth {{mumble}}", "strawman", "forum"),
    ]
    return labelled(rows, "text,label,site")
