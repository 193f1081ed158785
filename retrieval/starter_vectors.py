"""The starter store's embeddings, which ship with it: working them out takes minutes on a CPU.

After a change to the starter store, write them again with
`python -m rhetograph.retrieval.starter_vectors`. A text that they lack is embedded as usual.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from .index.embedders import Vectors
from .index.layers import MIDDLE_LAYERS
from .index.vectors import embed
from .store.example_store import ExampleStore
from .store.paths import STARTER_FOLDER
from .store.records import Definition, Example, Pattern, digest

_FILE = STARTER_FOLDER / "vectors-v1.npz"


def embed_sparingly(texts: Sequence[str], embedder: str) -> Vectors:
    """As `embed`, without working out again what has been shipped."""
    shipped, keys = _shipped(), [digest(embedder, text) for text in texts]
    missing = [text for text, key in zip(texts, keys, strict=True) if key not in shipped]
    fresh = iter(embed(missing, embedder))
    return np.stack([shipped[key] if key in shipped else next(fresh) for key in keys])


def starter_texts() -> list[str]:
    """All of the starter store that a classifier learns from."""
    store = ExampleStore()
    examples = [example for example in store.records(Example) if not example.topic]
    return [x.passage for x in (*examples, *store.records(Pattern), *store.records(Definition))]


@cache
def _shipped() -> dict[str, Vectors]:
    with np.load(_FILE, allow_pickle=False) as file:
        return dict(zip(file["keys"].tolist(), file["vectors"].astype(np.float32), strict=True))


def _write() -> None:
    texts = starter_texts()
    keys = [digest(MIDDLE_LAYERS, text) for text in texts]
    np.savez_compressed(_FILE, keys=keys, vectors=embed(texts, MIDDLE_LAYERS).astype(np.float16))


if __name__ == "__main__":
    _write()
