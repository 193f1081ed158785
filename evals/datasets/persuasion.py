"""Loaders of the persuasion benchmarks, whose techniques are scored as their six strategies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from .files import read_json, read_text
from .items import Item, Span, digest, in_half
from .names import strategy_ids, technique_ids


def persuasion_item(text: str, techniques: Iterable[str]) -> Item:
    """The item for a text that uses these techniques, by any of their names."""
    strategies = strategy_ids(technique_ids(techniques))
    label = "persuasion" if strategies else "no_persuasion"
    return Item({"text": text}, (label,), strategies=strategies)


def ptc(folder: Path, split: str) -> Iterator[Item]:
    for article in sorted((folder / "train-articles").glob("article*.txt")):
        if not in_half(text := read_text(article), split):
            continue
        lines = read_text(folder / "train-labels-FLC" / f"{article.stem}.task-FLC.labels")
        # Three published spans run past the end of their article.
        spans = [
            Span(int(start), min(int(end), len(text)), technique_ids([name])[0])
            for _, name, start, end in (line.split("\t") for line in lines.splitlines() if line)
        ]
        item = persuasion_item(text, (span.label for span in spans))
        yield replace(item, spans=tuple(span for span in spans if span.start < span.end))


def ptc_sentences(folder: Path, split: str) -> Iterator[Item]:
    for article in ptc(folder, split):
        columns = {"document": digest(article.text)[:8]}
        # The articles were published with one sentence a line.
        for line in re.finditer(r"\S(?:.*\S)?", article.text):
            start, end = line.span()
            spans = tuple(
                Span(max(span.start, start) - start, min(span.end, end) - start, span.label)
                for span in article.spans
                if span.start < end and span.end > start
            )
            item = persuasion_item(line[0], (span.label for span in spans))
            yield replace(item, columns=columns, spans=spans)


def semeval2021_memes(folder: Path, split: str) -> Iterator[Item]:
    for row in read_json(folder / f"{split.replace('train', 'training')}_set_task1.txt"):
        columns = {"techniques": ",".join(technique_ids(row["labels"]))}
        yield replace(persuasion_item(row["text"], row["labels"]), columns=columns)


def semeval2023(folder: Path, split: str) -> Iterator[Item]:
    articles: dict[str, Path] = {}
    techniques: dict[str, list[str]] = defaultdict(list)
    for file in sorted(folder.rglob("*.txt")):
        if found := re.fullmatch(r"article(\d+)\.txt", file.name):
            articles[found[1]] = file
            continue
        # The other subtasks' label files lie alongside, and have no paragraph number.
        for id, names in re.findall(r"^(\d+)\t\d+(?:\t(.*?))?\r?$", read_text(file), re.MULTILINE):
            techniques[id].append(names)
    for id, names in techniques.items():
        if id not in articles:
            raise ValueError(f"there are labels for article{id}.txt, which is missing")
        if in_half(text := read_text(articles[id]), split):
            yield persuasion_item(text, names)
