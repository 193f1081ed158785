"""One loaded encoder for each set of weights in a process."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from .readings import Query, Reading
from .weights import Weights, find_weights

# The shipped sets and a few of the user's, at about half a gigabyte each.
_MOST_LOADED = 4


class Encoder(Protocol):
    """Loaded weights. Threads may share them."""

    weights: Weights

    def read(self, queries: Sequence[Query | str], *, contributions: bool = False) -> list[Reading]:
        """A reading of each query. Texts of concurrent calls are batched together, by length."""
        ...


_loaded: dict[tuple[Path, str], Encoder] = {}
_lock = threading.Lock()


def load_encoder(weights: Weights | str | Path) -> Encoder:
    """The encoder for these weights. Their base model is downloaded if it isn't here."""
    weights = weights if isinstance(weights, Weights) else find_weights(weights)
    key = (weights.folder, weights.id)
    with _lock:
        _loaded[key] = _loaded.pop(key, None) or _load(weights)
        while len(_loaded) > _MOST_LOADED:
            del _loaded[next(iter(_loaded))]
        return _loaded[key]


def _load(weights: Weights) -> Encoder:
    if weights.manifest.layout.pooling == "written":
        from .writing import WritingEncoder

        return WritingEncoder(weights)
    from .inference import HeadsEncoder

    return HeadsEncoder(weights)
