"""Loaders of the fallacy benchmarks."""

import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...schemas.taxonomy import NO_FALLACY, load_taxonomy
from .files import read_csv, read_json, read_text
from .items import Item, Span, in_half
from .names import label_ids

_SAHAI_FILES = {
    "authority": "false_authority",
    "blackwhite": "false_dilemma",
    "hasty_generalization": "hasty_generalization",
    "natural": "appeal_to_nature",
    "population": "ad_populum",
    "slippery_slope": "slippery_slope",
    "tradition": "appeal_to_tradition",
    "worse_problems": "appeal_to_worse_problems",
}


def argotario(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder, split, "argotario"):
        yield Item({"text": row["text"]}, labels)


def logic(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder / "pan", split, "logic"):
        yield Item({"text": row["text"]}, labels)


def covid(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder, split, "covid"):
        yield Item({"text": row["text"]}, labels, {"claim_type": str(row["claim_type"])})


def reddit(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder, split, "reddit"):
        parts = [row["fal_text"]]
        if f"<{row['fal_text']}>" not in row["text"]:  # Several, as: 1. "one"; 2. "other"
            parts = re.split(r'"; \d+\. "', row["fal_text"].removeprefix('1. "')[:-1])
        yield Item(_focused(row["text"], parts), labels)


def elecdeb(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder, split, "elecdeb"):
        text = " ".join(filter(None, [row["pre-text"], row["text"], row["post-text"]]))
        yield Item(_focused(text, re.findall(r"<(.*)>", row["text"], re.DOTALL)), labels)


def propaganda(folder: Path, split: str) -> Iterator[Item]:
    for row, labels in _labelled(folder, split, "propaganda"):
        body = " ".join([*row["pre_text"], row["text"], *row["post_text"]])
        yield Item(_focused(f"{row['title']}\n\n{body}", [row["fal_span"]]), labels)


def mafalda(folder: Path, split: str) -> Iterator[Item]:
    taxonomy = load_taxonomy("mafalda")
    lines = read_text(folder / "gold_standard_dataset.jsonl").strip().split("\n")
    for (row, labels), line in zip(_labelled(folder, split, "mafalda"), lines, strict=True):
        gold = json.loads(line)
        if gold["text"].split() != row["text"].split():
            raise ValueError("its two files don't hold the same texts")
        spans = (
            Span(start, end, NO_FALLACY if name == "nothing" else label_ids([name], taxonomy)[0])
            for start, end, name in gold["labels"]
            if name != "to clean"
        )
        yield Item({"text": gold["text"]}, labels, spans=tuple(spans))


def reddit_sahai(folder: Path, split: str) -> Iterator[Item]:
    for stem, fallacy in _SAHAI_FILES.items():
        accused = read_csv(folder / f"{stem}_annotated.csv")
        sampled = read_csv(folder / f"{stem}_negative-samples.csv", delimiter="\t")
        for row in accused + sampled:
            # `comment` is the reply that names the fallacy: only `parent` is judged.
            if not in_half(text := row["parent"], split):
                continue
            if "fallacy_highlighted" not in row:
                yield Item({"text": text}, (NO_FALLACY,), {"kind": "sampled"})
            elif row["fallacy_exists"] == "0":
                columns = {"kind": "cleared", "accused_of": fallacy}
                yield Item({"text": text}, (NO_FALLACY,), columns)
            else:
                spans = _joined(text, row["fallacy_highlighted_indices"], fallacy)
                columns = {"kind": "fallacious", "accused_of": fallacy}
                yield Item({"text": text}, (fallacy,), columns, spans=spans)


def cmv_adhominem(folder: Path, split: str) -> Iterator[Item]:
    try:
        with tarfile.open(folder / "sampled-threads-ah-delta-context3.tar.bz2") as archive:
            threads = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    except (tarfile.TarError, EOFError) as error:
        raise ValueError("its archive is damaged") from error
    for name, thread in sorted(threads.items()):
        last = json.loads(thread.splitlines()[-1])
        text = last["body"].strip()
        if text not in ("", "[removed]", "[deleted]") and in_half(last["link_id"], split):
            yield Item({"text": text}, ("ad_hominem" if "_ah_" in name else NO_FALLACY,))


def _labelled(folder: Path, split: str, taxonomy: str) -> Iterator[tuple[Any, tuple[str, ...]]]:
    for row in read_json(folder / f"{split}.json"):
        yield row, label_ids(row["label"], load_taxonomy(taxonomy))


def _focused(text: str, parts: list[str]) -> dict[str, Any]:
    """Inputs for a text whose parts to judge stand in <…>. Other angle brackets are its own."""
    for part in sorted(parts, key=len):  # Marks can nest.
        text = text.replace(f"<{part}>", part)
    focus = list(dict.fromkeys(part.strip() for part in parts if part.strip()))
    if not focus or not all(part in text for part in focus):
        raise ValueError("a marked part isn't in its text")
    return {"text": text, "focus": focus}


def _joined(text: str, token_offsets: str, label: str) -> tuple[Span, ...]:
    """Spans made of highlighted tokens that have only white space between them."""
    spans: list[Span] = []
    pairs = re.findall(r"\((\d+), (\d+)\)", token_offsets)
    # The published offsets skip carriage returns and every character outside ASCII.
    places = [at for at, c in enumerate(text) if c.isascii() and c != "\r"]
    for start, end in sorted((places[int(a)], places[int(b) - 1] + 1) for a, b in pairs):
        if spans and not text[spans[-1].end : start].strip():
            start, end = spans[-1].start, max(end, spans.pop().end)
        spans.append(Span(start, end, label))
    return tuple(spans)
