import csv
import os
from pathlib import Path

import pytest

# Read on import, before any fixture clears the environment.
_DATA = Path(os.environ.get("RHETOGRAPH_DATA") or Path(__file__).parents[3] / "shared" / "data")


@pytest.fixture
def benchmarks(monkeypatch):
    """The folder of public benchmarks, where this machine has one."""
    if not (_DATA / "logic").is_dir():
        pytest.skip("needs RHETOGRAPH_DATA")
    monkeypatch.setenv("RHETOGRAPH_DATA", str(_DATA))
    return _DATA


@pytest.fixture
def labelled(tmp_path):
    """Writes rows as a CSV file, under a header given as one string."""

    def write(rows, header="text,label", name="mine.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    return write
