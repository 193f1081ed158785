"""Finding the rows whose answer a store of examples could simply show the model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_LEAST_OVERLAP = 0.8
_BLOCK = 256


def near_duplicates(texts: Sequence[str], examples: Sequence[str]) -> list[bool]:
    """For each text, whether an example shares 80% of their words (Jaccard, on sets of words)."""
    from sklearn.feature_extraction.text import CountVectorizer

    words: Any = CountVectorizer(token_pattern=r"\w+", binary=True)
    words.fit([*texts, *examples, "_"])  # It refuses to have no word at all.
    known = words.transform(examples).T.tocsr()
    sizes = np.asarray(known.sum(axis=0))
    found: list[bool] = []
    for start in range(0, len(texts), _BLOCK):
        block = words.transform(texts[start : start + _BLOCK])
        shared = (block @ known).toarray()
        either = np.maximum(np.asarray(block.sum(axis=1)) + sizes - shared, 1)
        found += (shared / either >= _LEAST_OVERLAP).any(axis=1).tolist()
    return found
