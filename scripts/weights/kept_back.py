"""The dev rows that `rhetoric` is never trained on, which set its thresholds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rhetograph.evals.datasets import Item, load_dataset

from .examples import is_tuning, sets_thresholds
from .overlap import TestRows
from .public import SOBER, document, marked_shares

_PASSAGE_SENTENCES = 12


@dataclass(frozen=True)
class KeptBack:
    comments: list[str]
    """Sampled from Reddit, and taken as sound."""
    sentences: list[str]
    """Of ordinary prose."""
    passages: list[str]
    """Of that prose, and of the news articles that have the least propaganda."""
    marked: list[Item]
    """Sentences of news and memes, with their strategies."""


def kept_back() -> KeptBack:
    tested = TestRows("fallacy", "persuasion")
    sampled = load_dataset("reddit_sahai", "dev", where={"kind": "sampled"})
    documents: dict[str, list[str]] = defaultdict(list)
    for name in ("gum", "onestop"):
        for place, item in enumerate(load_dataset(name, "dev")):
            if sets_thresholds(group := document(item, place)):
                documents[group].append(item.text)
    sentences = [text for each in documents.values() for text in each]
    news = load_dataset("ptc_sentences", "dev").items
    news = [x for x in news if is_tuning(x.columns["document"]) and not tested.overlap(x.text)]
    shares = marked_shares(news)
    for item in news:
        if shares[item.columns["document"]] < SOBER:
            documents[item.columns["document"]].append(item.text)
    memes = [x for x in load_dataset("semeval2021_memes", "train") if is_tuning(x.text)]
    return KeptBack(
        [item.text for item in sampled if sets_thresholds(item.text)],
        sentences,
        [passage for each in documents.values() for passage in _passages(each)],
        [*news, *memes, *load_dataset("semeval2021_memes", "dev")],
    )


def _passages(sentences: list[str]) -> Iterator[str]:
    for start in range(0, len(sentences) - _PASSAGE_SENTENCES // 2, _PASSAGE_SENTENCES):
        yield "\n\n".join(sentences[start : start + _PASSAGE_SENTENCES])
