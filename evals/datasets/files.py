"""The benchmarks' files, read exactly as published: nothing is guessed, so no row is dropped."""

import csv
import io
import json
from pathlib import Path
from typing import Any


def read_text(path: Path) -> str:
    """The file with its own line ends, which span offsets count."""
    return path.read_bytes().decode("utf-8-sig")


def read_json(path: Path) -> Any:
    """The JSON value in the file."""
    return json.loads(read_text(path))


def read_csv(path: Path, **dialect: Any) -> list[dict[str, str]]:
    """The rows of a delimited file that has a header."""
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return list(csv.DictReader(io.StringIO(text, newline=""), restval="", **dialect))
