"""One forward pass over pieces of several sequences, by either of two routes."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AttentionInterface, DynamicCache, PreTrainedModel

from .hardware import Plan
from .linear import product

# Families with plain causal attention in every layer, and a plain product as their output layer.
_PACKABLE = frozenset({"llama", "mistral", "qwen2", "qwen3", "smollm3"})
_ATTENTION = "rhetograph_packed"


@dataclass
class Piece:
    """The next `tokens` of a sequence, whose earlier keys and values are `past`.

    Keys and values are kept as chunks of shape (layers, 2, heads, tokens, head size).
    """

    past: list[Tensor]
    tokens: list[int]
    # Continuations to look ahead along. Each one's own beginning is listed before it.
    paths: list[tuple[int, ...]]
    # The tokens whose logits are wanted, or None for all. An empty list wants none.
    candidates: list[int] | None


class Forward(Protocol):
    def __call__(self, pieces: list[Piece]) -> list[tuple[Tensor, Tensor]]:
        """For each piece: its tokens' keys and values, and the logits after them and each path."""
        ...


def can_pack(model: PreTrainedModel) -> bool:
    config: Any = model.config
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default")
    return (
        config.model_type in _PACKABLE
        and not getattr(config, "sliding_window", None)
        # These two depend on the longest sequence in the pass.
        and rope not in ("dynamic", "longrope")
    )


class OrdinaryForward:
    """Each piece and path on its own, through the attention and cache of transformers."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model

    def __call__(self, pieces: list[Piece]) -> list[tuple[Tensor, Tensor]]:
        results: list[tuple[Tensor, Tensor]] = []
        for piece in pieces:
            fresh, first = self._run(piece.past, piece.tokens)
            ahead = [self._run([*piece.past, fresh], list(path))[1] for path in piece.paths]
            logits = torch.stack([first, *ahead])
            results.append(
                (fresh, logits if piece.candidates is None else logits[:, piece.candidates])
            )
        return results

    def _run(self, past: list[Tensor], tokens: list[int]) -> tuple[Tensor, Tensor]:
        cache: Any = DynamicCache()
        for index, layer in enumerate(torch.cat(past, dim=3) if past else ()):
            cache.update(layer[:1], layer[1:], index)
        inputs = torch.tensor([tokens], device=self._model.device)
        logits = self._model(inputs, cache=cache, use_cache=True, logits_to_keep=1).logits
        new = slice(-len(tokens), None)
        fresh = [torch.cat([each.keys[:, :, new], each.values[:, :, new]]) for each in cache.layers]
        return torch.stack(fresh), logits[0, -1].float().cpu()


class PackedForward:
    """All pieces laid end to end, so that the weights are read once and nothing is padded."""

    def __init__(self, model: PreTrainedModel, plan: Plan) -> None:
        AttentionInterface.register(_ATTENTION, _attention)
        model.set_attn_implementation(_ATTENTION)
        self._body, self._plan = model.base_model, plan
        head: Any = model.get_output_embeddings()
        self._head: Tensor = head.weight

    def __call__(self, pieces: list[Piece]) -> list[tuple[Tensor, Tensor]]:
        tokens: list[int] = []
        positions: list[int] = []
        spans: list[_Span] = []
        for piece in pieces:
            known = sum(chunk.shape[3] for chunk in piece.past)
            length, start = known + len(piece.tokens), len(tokens)
            tokens += piece.tokens + [path[-1] for path in piece.paths]
            positions += [*range(known, length), *(length + len(path) - 1 for path in piece.paths)]
            spans.append(_Span(piece, slice(start, len(tokens)), _mask(piece, known), []))
        hidden = self._body(
            input_ids=torch.tensor([tokens]),
            position_ids=torch.tensor([positions]),
            use_cache=False,
            spans=spans,
            kept=self._head.dtype,
        ).last_hidden_state[0]
        ends = [hidden[span.rows][len(span.piece.tokens) - 1 :] for span in spans]
        fresh = [torch.stack(span.fresh) for span in spans]
        return list(zip(fresh, self._logits(pieces, ends), strict=True))

    def _logits(self, pieces: list[Piece], ends: list[Tensor]) -> list[Tensor]:
        """The output layer: once for all who want the whole vocabulary, else only rows of it."""
        whole = [end for piece, end in zip(pieces, ends, strict=True) if piece.candidates is None]
        parts: Any = None
        if whole:
            logits = product(torch.cat(whole), self._head, self._plan)
            parts = iter(logits.tensor_split(list(accumulate(map(len, whole)))))
        return [
            next(parts)
            if piece.candidates is None
            else end @ self._head[piece.candidates].float().T
            for piece, end in zip(pieces, ends, strict=True)
        ]


@dataclass
class _Span:
    """A piece's place in a packed pass, and its new keys and values, layer by layer."""

    piece: Piece
    rows: slice
    mask: Tensor | None
    fresh: list[Tensor]


def _mask(piece: Piece, known: int) -> Tensor | None:
    """What each row may attend to: all before it, but no path other than its own."""
    count = len(piece.tokens)
    size = count + len(piece.paths)
    if size == 1:
        return None
    allowed = torch.ones(size, known + size, dtype=torch.bool).tril(known)
    for row, path in enumerate(piece.paths, count):
        own = [path[: len(other)] == other for other in piece.paths]
        allowed[row, known + count :] = torch.tensor(own)
    # Not the default type, which another thread changes while it loads a model.
    return torch.zeros(allowed.shape, dtype=torch.float32).masked_fill_(~allowed, -torch.inf)


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: Tensor | None,
    *,
    spans: list[_Span],
    kept: torch.dtype,
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    outputs: list[Tensor] = []
    new = torch.cat([key, value]).to(kept)
    for span in spans:
        own, queries = new[:, :, span.rows], query[:, :, span.rows]
        span.fresh.append(own[:, :, : len(span.piece.tokens)])
        seen = torch.cat([*(chunk[module.layer_idx] for chunk in span.piece.past), own], 2).float()
        # A lone token's heads that share keys go in as rows, so the keys are read once.
        shape = (1, key.shape[1], -1, query.shape[3]) if span.mask is None else queries.shape
        attended = functional.scaled_dot_product_attention(
            queries.reshape(shape), seen[:1], seen[1:], span.mask, scale=scaling, enable_gqa=True
        )
        outputs.append(attended.reshape(queries.shape))
    return torch.cat(outputs, 2).transpose(1, 2), None
