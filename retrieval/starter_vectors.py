"""Writes the embeddings that ship with the starter store.

After a change to the starter store, run `python -m rhetograph.retrieval.starter_vectors`.
A text that they lack is embedded as usual.
"""

from .index.embedders import DEFAULT_EMBEDDER
from .index.layers import MIDDLE_LAYERS
from .index.masking import mask
from .index.shipped import ship
from .store.example_store import ExampleStore
from .store.records import Definition, Example, Pattern


def starter_texts() -> dict[str, list[str]]:
    """By embedder: what a classifier learns from, and what the retrievers search."""
    store = ExampleStore()
    examples, patterns = store.records(Example), store.records(Pattern)
    fallacies = [example for example in examples if not example.topic]
    searched = [x.passage for x in (*examples, *patterns)] + [mask(x.passage) for x in examples]
    return {
        MIDDLE_LAYERS: [x.passage for x in (*fallacies, *patterns, *store.records(Definition))],
        DEFAULT_EMBEDDER: list(dict.fromkeys(searched)),
    }


if __name__ == "__main__":
    for embedder, texts in starter_texts().items():
        ship(texts, embedder)
