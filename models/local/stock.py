"""Any family that transformers can run, such as those with recurrent layers, at a slower pace."""

from collections import OrderedDict
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from .forward import Forward, OrdinaryForward, Piece

_PROBE = [5, 9, 3, 7, 11, 4, 8]
_MOST_STEPS = 16
_MOST_KEPT = 4


def fitting_forward(model: Any) -> Forward:
    """The quickest route that gives what one plain pass of transformers gives."""
    with torch.inference_mode():
        wanted = StockForward(model, steps=False)([Piece([], _PROBE, [], None)])[0][1][0]
        stepping = StockForward(model, steps=True)
        # Some positions are encoded by the length of the whole text, so no prefix can be reused.
        for forward in [stepping] if _rescaled_at(model) else [OrdinaryForward(model), stepping]:
            try:
                [(past, _)] = forward([Piece([], _PROBE[:-3], [], None)])
                [(_, got)] = forward([Piece([past], _PROBE[-3:-1], [(_PROBE[-1],)], None)])
            except Exception:
                continue
            slack = 0.01 if model.dtype == torch.float32 else 0.15
            if (got[1] - wanted).std() <= slack * wanted.std():
                return forward
    return StockForward(model, steps=False)


class StockForward:
    """Where the others hand the scheduler keys and values, this one hands it the tokens.

    With `steps`, it goes on from the model's own cache a token at a time, as `generate` does.
    """

    def __init__(self, model: Any, *, steps: bool) -> None:
        self._model, self._steps, self._edge = model, steps, _rescaled_at(model)
        self._caches: OrderedDict[tuple[int, ...], Any] = OrderedDict()

    def __call__(self, pieces: list[Piece]) -> list[tuple[Tensor, Tensor]]:
        return [(torch.tensor(p.tokens).view(1, 1, 1, -1, 1), self._logits(p)) for p in pieces]

    def _logits(self, piece: Piece) -> Tensor:
        if piece.candidates == []:
            return torch.zeros(1, 0)
        known = tuple(int(token) for chunk in piece.past for token in chunk.flatten().tolist())
        whole = (*known, *piece.tokens)
        first, cache = self._run(known, self._caches.pop(known, None), tuple(piece.tokens))
        ahead = [self._run(whole, deepcopy(cache), path)[0] for path in piece.paths]
        self._caches[whole] = cache
        if len(self._caches) > _MOST_KEPT:
            self._caches.popitem(last=False)
        logits = torch.stack([first, *ahead])
        return logits if piece.candidates is None else logits[:, piece.candidates]

    def _run(self, known: tuple[int, ...], cache: Any, new: tuple[int, ...]) -> tuple[Tensor, Any]:
        crosses = self._edge is not None and len(known) <= self._edge < len(known) + len(new)
        feeds = [(token,) for token in new]
        if cache is None or crosses or len(new) > _MOST_STEPS:
            cache, feeds = None, [known + new]
        output: Any = None
        for tokens in feeds:
            inputs = torch.tensor([tokens], device=self._model.device)
            output = self._model(inputs, cache=cache, use_cache=self._steps, logits_to_keep=1)
            cache = getattr(output, "cache", None) if self._steps else None
        return output.logits[0, -1].float().cpu(), cache


def _rescaled_at(model: Any) -> int | None:
    """The length past which LongRoPE, as in Phi, encodes every position anew."""
    config = model.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") != "longrope":
        return None
    return rope.get("original_max_position_embeddings") or config.original_max_position_embeddings
