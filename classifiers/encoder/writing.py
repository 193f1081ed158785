"""A model like T5, which reads the labels' definitions and writes a label's name."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from jinja2 import StrictUndefined, Template
from safetensors.torch import load
from torch import Tensor

from ...schemas.errors import InputError, ModelError
from ...schemas.taxonomy import Taxonomy
from .bases import base_folder
from .manifest import Layout
from .network import load_model, padded
from .precision import best_device, best_precision, computing
from .readings import Part, Query, Reading
from .weights import Weights
from .windows import Window, Windows, by_length

_MOST_WRITTEN = 64
_LEAST_TEXT = 16


class Writer:
    """Asks the question, and has the model answer it. One thread uses it at a time."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.device = best_device()
        self.model = load_model(folder, "AutoModelForSeq2SeqLM").to(self.device)
        self.precision = best_precision(self.device, self.model.config.hidden_size, tuned=True)
        self._window, self._cut = layout.window, Windows(folder, layout)
        self.tokenizer = self._cut.tokenizer
        template = Path(__file__).with_name("question.jinja").read_text(encoding="utf-8")
        self._question = Template(template, undefined=StrictUndefined, trim_blocks=True)

    def windows(self, query: Query, taxonomy: Taxonomy) -> list[Window]:
        """The whole question for each part of the text."""
        question = self._ids(self._question.render(taxonomy=taxonomy, focused=bool(query.focus)))
        if len(question) > self._window - _LEAST_TEXT:
            raise InputError(
                f"The definitions of {taxonomy.name} take {len(question):,} of the "
                f"{self._window:,} tokens that this model reads. Shorten them, or offer fewer."
            )
        return [
            window._replace(ids=question + (self._marked(window) if query.focus else window.ids))
            for window in self._cut(query, reserved=len(question))
        ]

    def inputs(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        return {
            "input_ids": padded([w.ids for w in windows], 0, self.device),
            "attention_mask": padded([[1] * len(w.ids) for w in windows], 0, self.device),
        }

    @torch.no_grad()
    def write(self, windows: Sequence[Window]) -> list[str]:
        """What the model writes for each, taking the likeliest token every time."""
        found: dict[int, str] = {}
        for batch in by_length([len(window.ids) for window in windows]):
            with computing(self.device, self.precision):
                written: Any = self.model.generate(
                    **self.inputs([windows[at] for at in batch]),
                    max_new_tokens=_MOST_WRITTEN,
                    do_sample=False,
                    num_beams=1,
                )
            found |= zip(batch, self.tokenizer.decode_batch(written.tolist()), strict=True)
        return [found[at].strip() for at in range(len(windows))]

    def _ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def _marked(self, window: Window) -> list[int]:
        judged = set(window.judged)
        ids: list[int] = []
        for inside, places in groupby(range(len(window.ids)), judged.__contains__):
            run = [window.ids[at] for at in places]
            ids += [*self._ids("["), *run, *self._ids("]")] if inside else run
        return ids


def agreed(windows: Sequence[Window], written: Sequence[str]) -> str:
    """What was written for the largest share of a text."""
    votes: Counter[str] = Counter()
    for window, words in zip(windows, written, strict=True):
        votes[words] += len(window.judged)
    return votes.most_common(1)[0][0]


def matched(written: str, taxonomy: Taxonomy) -> dict[str, float]:
    """1 for the label with exactly this name, if there is one, and 0 for the others."""
    return {label.id: float(label.name == written) for label in taxonomy.labels}


class WritingEncoder:
    """Weights of the recipe `t5`. They answer in any taxonomy, and have no confidence."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        manifest = weights.manifest
        tensors = load(weights.tensor_bytes())
        self._writer = Writer(base_folder(manifest.base), manifest.layout)
        try:
            for name, parameter in self._writer.model.named_parameters():
                parameter.copy_(tensors[f"tuned:{name}"])
        except (KeyError, RuntimeError) as error:
            raise ModelError(
                f"The weights {weights.name!r} don't fit their base ({error}). Train them again."
            ) from error
        self._running = threading.Lock()

    def read(self, queries: Sequence[Query | str], *, contributions: bool = False) -> list[Reading]:
        return [self._reading(Query(q) if isinstance(q, str) else q) for q in queries]

    def _reading(self, query: Query) -> Reading:
        head = self.weights.head()
        taxonomy = query.taxonomy or head.taxonomy
        assert taxonomy is not None
        with self._running:
            windows = self._writer.windows(query._replace(thesis=None), taxonomy)
            written = self._writer.write(windows)
        parts = [
            Part(window.offsets[0][0], window.offsets[-1][1], {head.name: matched(words, taxonomy)})
            for window, words in zip(windows, written, strict=True)
        ]
        whole = agreed(windows, written)
        tokens = sum(len(window.ids) for window in windows)
        return Reading({head.name: matched(whole, taxonomy)}, parts, tokens, written=whole)
