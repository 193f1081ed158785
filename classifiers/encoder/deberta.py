"""Sparing DeBERTa the distances that a short text doesn't have."""

from functools import partial
from typing import Any


def narrow_distances(model: Any) -> None:
    """Have each attention layer score only the distances in its batch. The result is the same.

    As transformers has it, every token is scored against 512 distances, which on sentences is
    half of the model's time.
    """
    if model.config.model_type != "deberta-v2":
        return
    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(
                partial(_narrow, module.pos_ebd_size), with_kwargs=True
            )


def _narrow(full: int, attention: Any, arguments: Any, named: dict[str, Any]) -> Any:
    distances, embeddings = named.get("relative_pos"), named.get("rel_embeddings")
    if distances is None or embeddings is None:
        return None
    span = attention.pos_ebd_size = min(full, int(distances.abs().max()) + 1)
    return arguments, named | {"rel_embeddings": embeddings[full - span : full + span]}
