"""A classifier over a store's examples: ridge regression on embeddings and word n-grams.

It is solved in its kernel form. One matrix inverse then also gives, exactly, what it would have
said without any given example, which sets its sharpness and lets an example be held out.
"""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..retrieval.index.embedders import DEFAULT_EMBEDDER, identity
from ..retrieval.index.layers import MIDDLE_LAYERS
from ..retrieval.index.shipped import embed_sparingly
from ..retrieval.index.vectors import embed_query
from ..retrieval.store.example_store import ExampleStore
from ..retrieval.store.records import Definition, Example, Pattern, digest, passage, wording
from ..retrieval.store.search import Match
from ..schemas.taxonomy import Taxonomy
from .nearest import Neighbours

Array = NDArray[Any]

# The fit takes the cube of this in time, and its square in memory.
MOST_EXAMPLES = 5000

# These were chosen on logic's train and dev rows.
_RIDGE = 0.3
_WIDTH = 1.25
_EMBEDDING_WEIGHT, _WORDS_WEIGHT = 2.0, 0.5
_USUAL_SHARPNESS = 10.0
# A model's examples are far easier to tell apart than people's texts.
_MODEL_WRITTEN_DISCOUNT = 0.5

_fitting = threading.Lock()


@dataclass(frozen=True)
class Prediction:
    """For each label that the store has examples of: its probability, and its nearest example.

    An example is looked up, in Chroma, only when it is read.
    """

    probabilities: dict[str, float]
    nearest: Mapping[str, Match[Example]]


class Classifier:
    """Fitted on the stored labels themselves, whose probabilities add up to the taxonomy's."""

    def __init__(self, store: ExampleStore, taxonomy: Taxonomy, embedder: str) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        # Fitting is no look-up, so it reads the store's file and leaves Chroma closed.
        by_label: dict[str, list[Example]] = {}
        for example in store.records(Example):
            if label := taxonomy.covering(example.label):
                by_label.setdefault(label, []).append(example)
        self.labels = tuple(label for label in taxonomy.ids if label in by_label)
        self.stored = sum(map(len, by_label.values()))
        self.examples = _at_most(MOST_EXAMPLES, [by_label[label] for label in self.labels])
        rows = [(example.passage, example.label) for example in self.examples]
        rows += _descriptions(store, taxonomy, self.labels)
        # Equal for two classifiers that give the same answers.
        self.key = digest(identity(embedder), sorted(rows), taxonomy.model_dump())
        if len(self.labels) < 2:
            return
        texts, stored_labels = zip(*rows, strict=True)
        classes, targets = np.unique(stored_labels, return_inverse=True)
        self._counts_as = np.array(
            [[taxonomy.covering(str(c)) == label for label in self.labels] for c in classes]
        )
        self._wordings = np.array([hash(wording(example.text)) for example in self.examples])
        self._embedder = embedder
        vectors = embed_sparingly(texts, embedder)
        variance = vectors.var(axis=0)
        self._centre = vectors.mean(axis=0)
        self._scale = np.sqrt(variance + 0.05 * variance.mean() + 1e-12)
        self._vectors = self._standardized(vectors)
        self._words: Any = TfidfVectorizer(
            token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True
        )
        self._terms = self._words.fit_transform(texts).T.tocsr().astype(np.float32)
        self._fit(self._similarities(texts, vectors), targets)
        name = f"classifier-{digest(identity(embedder), taxonomy.name, self.labels)}"
        labels = [self.labels[at] for at in self._counts_as.argmax(axis=1)[targets]]
        self._neighbours = Neighbours(
            store.folder, name, self.key, self.examples, labels[: len(self.examples)], self._vectors
        )

    def predict(
        self, text: str, focus: Sequence[str] | None = None, *, exclude_own_text: bool = False
    ) -> Prediction:
        """What it makes of `focus`, or else of `text`. Empty with fewer than two labels."""
        if len(self.labels) < 2:
            return Prediction({}, {})
        query = passage(text, None, focus)
        vector = embed_query(query, self._embedder)[None]
        similarity = self._similarities([query], vector)[0]
        scores = similarity @ self._weights
        hidden: set[int] = set()
        if exclude_own_text:
            own = np.flatnonzero(self._wordings == hash(wording(text)))
            lent = np.linalg.solve(self._inverse[np.ix_(own, own)], self._weights[own])
            scores -= self._inverse[own] @ similarity @ lent
            hidden.update(own.tolist())
        shares = _softmax(self._sharpness * scores.astype(np.float64)) @ self._counts_as
        closeness = similarity / (_EMBEDDING_WEIGHT + _WORDS_WEIGHT)
        nearest = self._neighbours.of(self._standardized(vector)[0], closeness, hidden)
        return Prediction(dict(zip(self.labels, shares.clip(0, 1).tolist(), strict=True)), nearest)

    def closeness(self, text: str) -> Array:
        """Its similarity of `text` to each of its examples, from 0 to 1."""
        similarity = self._similarities([text], embed_query(text, self._embedder)[None])[0]
        return similarity[: len(self.examples)] / (_EMBEDDING_WEIGHT + _WORDS_WEIGHT)

    def _standardized(self, vectors: Array) -> Array:
        scaled = (vectors - self._centre) / self._scale
        return scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1e-12)

    def _similarities(self, texts: Sequence[str], vectors: Array) -> Array:
        cosines = self._standardized(vectors) @ self._vectors.T
        shared = (self._words.transform(texts).astype(np.float32) @ self._terms).toarray()
        return _EMBEDDING_WEIGHT * np.exp(_WIDTH * (cosines - 1)) + _WORDS_WEIGHT * shared

    def _fit(self, kernel: Array, targets: Array) -> None:
        from scipy.linalg import inv

        sizes = np.bincount(targets)
        wanted = np.eye(len(sizes), dtype=np.float32)[targets]
        # The rows of a rare label weigh more, so that it is still picked.
        kernel[np.diag_indices_from(kernel)] += _RIDGE * np.sqrt(sizes / sizes.mean())[targets]
        self._inverse: Array = inv(kernel, overwrite_a=True)
        self._weights: Array = self._inverse @ wanted
        left_out = wanted - self._weights / self._inverse.diagonal()[:, None]
        count = len(self.examples)
        written = sum(map(is_model_written, self.examples)) / count
        discount = 1 - _MODEL_WRITTEN_DISCOUNT * written
        self._sharpness = _sharpness(left_out[:count], targets[:count]) * discount


def classifier_of(store: ExampleStore, taxonomy: Taxonomy) -> Classifier:
    """The classifier of the store as it is now, fitted once a process."""
    embedder = MIDDLE_LAYERS if store.embedder == DEFAULT_EMBEDDER else store.embedder
    version = (store.revision, identity(embedder))
    with _fitting:
        return _fitted(store.folder, taxonomy, embedder, version)  # pyright: ignore


def is_model_written(example: Example) -> bool:
    return (example.source or "").startswith("model-written")


@lru_cache(maxsize=4)
def _fitted(folder: Path, taxonomy: Taxonomy, embedder: str, version: object) -> Classifier:
    return Classifier(ExampleStore(folder), taxonomy, embedder)


def _at_most(limit: int, groups: Sequence[Sequence[Example]]) -> list[Example]:
    """The newest of each label in turn, so that a limit cuts only the commonest labels."""
    in_turn = chain(*zip_longest(*map(reversed, groups)))
    return list(islice(filter(None, in_turn), limit))


def _descriptions(
    store: ExampleStore, taxonomy: Taxonomy, labels: Sequence[str]
) -> list[tuple[str, str]]:
    """Patterns and definitions, which are learned from as if they were examples."""
    lessons = [*store.records(Pattern), *store.records(Definition)]
    return [
        *((x.text, x.label) for x in lessons if taxonomy.covering(x.label) in labels),
        *((f"{x.name}: {x.definition}", x.id) for x in map(taxonomy.label, labels)),
    ]


def _softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def _sharpness(scores: Array, targets: Array) -> float:
    """The factor on the scores that fits best. A few examples can't move it far from the usual."""
    factors = np.linspace(-2, 2, 81)

    def loss(factor: float) -> float:
        shares = _softmax(scores.astype(np.float64) * _USUAL_SHARPNESS * np.exp(factor))
        return 8 * factor**2 - np.log(shares[np.arange(len(targets)), targets] + 1e-12).sum()

    return float(_USUAL_SHARPNESS * np.exp(min(factors, key=loss)))
