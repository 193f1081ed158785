"""A store's records as the corpora that its indexes hold."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from ..index.corpus import Corpus
from ..index.embedders import Vectors
from ..index.masking import mask
from ..index.shipped import embed_sparingly
from .files import Contents
from .records import Calibration

View = Literal["examples", "masked", "patterns"]


@lru_cache(maxsize=8)
def searched(contents: Contents, view: View, embedder: str) -> Corpus:
    """The examples or patterns by stored label, to be searched by their embeddings."""
    records = contents.patterns if view == "patterns" else contents.examples
    groups: dict[str, dict[str, str]] = {}
    for key, record in records.items():
        groups.setdefault(record.label, {})[key] = record.passage

    def vectors(ids: Sequence[str]) -> Vectors:
        texts = [records[key].passage for key in ids]
        return embed_sparingly(list(map(mask, texts)) if view == "masked" else texts, embedder)

    return Corpus(groups, vectors)


@lru_cache(maxsize=8)
def listed(contents: Contents, kind: type) -> tuple[Corpus, frozenset[str]]:
    """The records of a kind, to be listed by stored label, and those labels."""
    labels = {
        key: record.label
        for key, record in contents.records.items()
        if isinstance(record, kind) and not isinstance(record, Calibration)
    }
    return Corpus({"all": labels}, _numbered, tags=labels), frozenset(labels.values())


def _numbered(ids: Sequence[str]) -> Vectors:
    """Chroma wants a vector for every id. Listing compares none, so a number stands in."""
    return np.arange(len(ids), dtype=np.float32)[:, None]
