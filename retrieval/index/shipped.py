"""The embeddings that ship with the starter store: working them out takes minutes on a CPU."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..store.paths import STARTER_FOLDER
from ..store.records import digest
from .embedders import DEFAULT_EMBEDDER, Vectors
from .layers import MIDDLE_LAYERS
from .vectors import embed

FILES = {
    MIDDLE_LAYERS: STARTER_FOLDER / "vectors-v1.npz",
    DEFAULT_EMBEDDER: STARTER_FOLDER / "search-vectors-v1.npz",
}


def embed_sparingly(texts: Sequence[str], embedder: str) -> Vectors:
    """As `embed`, without working out again what has been shipped."""
    if embedder not in FILES:
        return embed(texts, embedder)
    shipped, keys = _shipped(embedder), [digest(embedder, text) for text in texts]
    missing = [text for text, key in zip(texts, keys, strict=True) if key not in shipped]
    fresh = iter(embed(missing, embedder))
    return np.stack([shipped[key] if key in shipped else next(fresh) for key in keys])


def ship(texts: Sequence[str], embedder: str) -> None:
    """Write the file of this embedder, with a vector for each of these texts."""
    keys = [digest(embedder, text) for text in texts]
    vectors = embed(texts, embedder).astype(np.float16)
    np.savez_compressed(FILES[embedder], keys=keys, vectors=vectors)


@cache
def _shipped(embedder: str) -> dict[str, Vectors]:
    with np.load(FILES[embedder], allow_pickle=False) as file:
        return dict(zip(file["keys"].tolist(), file["vectors"].astype(np.float32), strict=True))
