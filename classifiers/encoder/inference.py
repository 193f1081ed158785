"""Reading texts with an adapted encoder and its heads."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import torch
from safetensors.torch import load
from torch import Tensor

from ...schemas.errors import InputError, ModelError
from .bases import base_folder
from .heads import heads_of
from .network import Network
from .readings import Part, Probabilities, Query, Reading, TokenLogits
from .weights import Weights
from .windows import Window, Windows, by_length


@dataclass(eq=False)
class _Call:
    windows: list[Window]
    tokens: list[Tensor] | None = None


class HeadsEncoder:
    """One pass of the encoder answers every head."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        manifest = weights.manifest
        self._heads = manifest.heads
        tensors = load(weights.tensor_bytes())
        folder = base_folder(manifest.base)
        self._windows = Windows(folder, manifest.layout)
        self._network = Network(folder, manifest.layout)
        try:
            self._network.adapt(tensors)
            self._output = heads_of(tensors, self._heads)
        except (KeyError, RuntimeError) as error:
            raise ModelError(
                f"The weights {weights.name!r} don't fit their base ({error}). Train them again."
            ) from error
        self._network.freeze()
        self._waiting: list[_Call] = []
        self._queue = threading.Lock()
        self._running = threading.Lock()

    def read(self, queries: Sequence[Query | str], *, contributions: bool = False) -> list[Reading]:
        asked = [self._checked(query) for query in queries]
        windows = [self._windows(query) for query in asked]
        tokens = iter(self._tokens([window for each in windows for window in each]))
        return [
            self._reading(query, each, [next(tokens) for _ in each], contributions)
            for query, each in zip(asked, windows, strict=True)
        ]

    def _checked(self, query: Query | str) -> Query:
        query = Query(query) if isinstance(query, str) else query
        if self._heads[0].reads != "pair":
            return query._replace(thesis=None)
        if not (query.thesis and query.thesis.strip()):
            raise InputError(f"The weights {self.weights.name!r} need a thesis or a topic.")
        return query

    def _tokens(self, windows: list[Window]) -> list[Tensor]:
        """Whoever gets the network next also runs what the others have queued meanwhile."""
        call = _Call(windows)
        with self._queue:
            self._waiting.append(call)
        with self._running:
            # A call that was taken along by one that failed has no result, and runs for itself.
            if call.tokens is None:
                with self._queue:
                    calls, self._waiting = list(dict.fromkeys([call, *self._waiting])), []
                found = iter(self._run([window for each in calls for window in each.windows]))
                for each in calls:
                    each.tokens = [next(found) for _ in each.windows]
        return call.tokens or []

    @torch.inference_mode()
    def _run(self, windows: list[Window]) -> list[Tensor]:
        found: dict[int, Tensor] = {}
        for batch in by_length([len(window.ids) for window in windows]):
            features = self._network.features([windows[at] for at in batch])
            for at, vectors in zip(batch, features, strict=True):
                found[at] = self._output.condensed(vectors.cpu())
        return [found[at] for at in range(len(windows))]

    def _reading(
        self, query: Query, windows: list[Window], tokens: list[Tensor], contributions: bool
    ) -> Reading:
        sizes = torch.tensor([float(len(window.judged)) for window in windows])
        means = torch.stack([each.mean(0) for each in tokens])
        logits = self._output.logits(torch.cat([means, (sizes / sizes.sum() @ means)[None]]))
        if not logits.isfinite().all():
            raise ModelError(
                f"The weights {self.weights.name!r} gave no numbers. Train them again."
            )
        parts = [
            Part(window.offsets[0][0], window.offsets[-1][1], self._probabilities(own))
            for window, own in zip(windows, logits[:-1], strict=True)
        ]
        by_token = None
        if contributions and self.weights.manifest.layout.pooling == "mean":
            by_token = cache(partial(self._token_logits, query.text, windows, tokens))
        whole = self._probabilities(logits[-1])
        return Reading(whole, parts, sum(len(w.ids) for w in windows), token_logits=by_token)

    def _token_logits(self, text: str, windows: list[Window], tokens: list[Tensor]) -> TokenLogits:
        joined = torch.cat(tokens)
        columns = iter((self._output.by_token(joined) / len(joined)).T.tolist())
        return TokenLogits(
            text,
            [offset for window in windows for offset in window.offsets],
            {h.name: {label: next(columns) for label in h.labels} for h in self._heads},
            {h.name: () if h.multi_label else h.labels for h in self._heads},
        )

    def _probabilities(self, logits: Tensor) -> Probabilities:
        found: Probabilities = {}
        each = logits.double().split([len(head.labels) for head in self._heads])
        for head, own in zip(self._heads, each, strict=True):
            values = own.sigmoid() if head.multi_label else own.softmax(0)
            found[head.name] = dict(zip(head.labels, values.tolist(), strict=True))
        return found
