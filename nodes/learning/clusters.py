"""Choosing varied examples of a label, and telling apart the fallacies that it may hide."""

import warnings
from collections.abc import Sequence

import numpy as np

from ...retrieval import Example, ExampleStore
from ...retrieval.index.embedders import Vectors
from ...retrieval.index.masking import mask

_MOST_KINDS = 3
_EXAMPLES_A_KIND = 5


def varied(
    store: ExampleStore, examples: Sequence[Example], count: int, seed: int
) -> list[Example]:
    """The most typical example of each of `count` clusters, so varied but not outlandish."""
    if len(examples) <= count:
        return list(examples)
    vectors = _features(store, [example.passage for example in examples], examples)
    typical = [
        int(members[np.argmax(vectors[members] @ vectors[members].mean(axis=0))])
        for members in _clusters(vectors, count, seed)
    ]
    rest = [at for at in range(len(examples)) if at not in typical]
    return [examples[at] for at in (typical + rest)[:count]]


def kinds(store: ExampleStore, examples: Sequence[Example], seed: int) -> list[list[Example]]:
    """Up to three groups that reason alike, largest first.

    Explanations stand in for the texts, since they say how a text reasons and not just about what.
    """
    count = min(_MOST_KINDS, len(examples) // _EXAMPLES_A_KIND)
    if count < 2:
        return [list(examples)]
    vectors = _features(store, [e.explanation or e.passage for e in examples], examples)
    return [[examples[int(at)] for at in members] for members in _clusters(vectors, count, seed)]


def _features(store: ExampleStore, meanings: Sequence[str], examples: Sequence[Example]) -> Vectors:
    forms = [mask(example.passage) for example in examples]
    return np.hstack([store.embed(meanings), store.embed(forms)])


def _clusters(vectors: Vectors, count: int, seed: int) -> list[np.ndarray]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Copies of one text make fewer clusters than were asked for, which is fine.
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = KMeans(count, n_init=4, random_state=seed % 2**32).fit_predict(vectors)  # pyright: ignore[reportArgumentType]
    return sorted((np.flatnonzero(found == at) for at in np.unique(found)), key=len, reverse=True)
