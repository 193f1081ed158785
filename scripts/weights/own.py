"""The project's own rows, all model-written and model-labelled."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rhetograph.classifiers.scanning.sentences import split
from rhetograph.classifiers.scanning.wording import wording
from rhetograph.schemas.taxonomy import load_taxonomy

from .examples import SOUND, Example, singles

_WRITTEN = Path(__file__).with_name("written")
_STARTER = Path(__file__).parents[2] / "retrieval" / "starter" / "store.jsonl"


def _rows(pattern: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row's text and group. Twins stand on neighbouring lines, and share a group."""
    for file in sorted(_WRITTEN.glob(pattern)):
        for place, line in enumerate(file.read_text(encoding="utf-8").splitlines()):
            row = json.loads(line)
            yield _spoken(row["text"]), f"{file.parent.name} {file.stem} {place // 2}", row


def _spoken(text: str) -> str:
    found = split(text)
    return wording(text, (found[0].start, found[-1].end)).text


def fallacies() -> Iterator[Example]:
    for text, group, row in (*_rows("fallacies/*.jsonl"), *_rows("long/*.jsonl")):
        yield Example("written", text, (row["label"],), group=group, weight=1.5)
        # The scanner reads sentences alone too, and no part of a sound text may be flagged.
        if row["label"] in SOUND and len(parts := singles(text)) > 1:
            yield from (Example("written", x, SOUND, group=group, weight=0.5) for x in parts)


def persuasion() -> Iterator[Example]:
    for text, group, row in _rows("persuasion/*.jsonl"):
        used = tuple(row["techniques"])
        yield Example("written", text, None if used else SOUND, used, group=group)


def disinformation() -> Iterator[Example]:
    for name in ("rhetoric.jsonl", "disinformation.jsonl"):
        for text, group, row in _rows(name):
            false = row["label"] == "disinformation"
            sound = None if false else SOUND
            yield Example("written", text, sound, disinformation=false, group=group)


def plain() -> Iterator[Example]:
    for text, group, _ in _rows("plain*.jsonl"):
        yield Example("written", text, SOUND, (), disinformation=False, group=group)


def starter() -> Iterator[Example]:
    labels = {label.id for label in load_taxonomy("general").labels}
    for row in map(json.loads, _STARTER.read_text(encoding="utf-8").splitlines()):
        if row.get("label") in labels:
            yield Example(
                "starter", _spoken(row["text"]), (row["label"],), group=row["text"], weight=0.6
            )


SOURCES = (fallacies, persuasion, disinformation, plain, starter)
