"""Cutting a text into the windows that an encoder reads. No judged token is ever left out."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...schemas.errors import InputError
from .manifest import Layout
from .readings import Query

# Padding is wasted work, and a batch beyond this many tokens is no faster on a processor.
BATCH_TOKENS = 2048
_MOST_PADDING = 0.1
_SURROGATE = re.compile("[\ud800-\udfff]")


class Window(NamedTuple):
    """The input of one pass."""

    ids: list[int]
    types: list[int]
    judged: list[int]
    """The places of the tokens that are judged, as against context and special tokens."""
    offsets: list[tuple[int, int]]
    """Where each judged token stands in the text."""


class Windows:
    """Turns queries into windows, with a base model's tokenizer. Threads may share it."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self._layout = layout
        self.tokenizer = load_tokenizer(folder)
        self._frames = {False: self.tokenizer.encode("a"), True: self.tokenizer.encode("a", "a")}

    def __call__(self, query: Query, reserved: int = 0) -> list[Window]:
        """The query's windows, each with room left for `reserved` more tokens."""
        tokens = self._encode(query.text)
        ids, offsets = tokens.ids, tokens.offsets
        thesis = self._encode(query.thesis).ids if query.thesis else None
        if thesis and len(thesis) > self._layout.window // 2:
            raise InputError(
                f"The thesis has {len(thesis)} tokens, and these weights read at most "
                f"{self._layout.window // 2}. State it in a sentence or two."
            )
        judged = _judged(offsets, query.spans())
        if not (judged.any() and query.text.strip()):
            raise InputError(f"The {'focus' if query.focus else 'text'} has no words to read.")
        room = self._layout.window - reserved - len(self._framed([], thesis)[0])
        windows: list[Window] = []
        for first, last in _stretches(judged, self._layout.context):
            cuts = _cuts(first, last, room, lambda at: _gap(query.text, offsets, at))
            for start, end in pairwise(cuts):
                if places := np.flatnonzero(judged[start:end]).tolist():
                    framed, types, shift = self._framed(ids[start:end], thesis)
                    spans = [offsets[start + at] for at in places]
                    windows.append(Window(framed, types, [shift + at for at in places], spans))
        return windows

    def _encode(self, text: str) -> Any:
        return self.tokenizer.encode(readable(text), add_special_tokens=False)

    def _framed(
        self, text: list[int], thesis: list[int] | None
    ) -> tuple[list[int], list[int], int]:
        """The ids and types with the tokenizer's special tokens, and the text's place."""
        frame = self._frames[thesis is not None]
        ids: list[int] = []
        types: list[int] = []
        starts: dict[int, int] = {}
        sequences = iter((text, thesis or []))
        special = frame.special_tokens_mask
        for at, (id, type) in enumerate(zip(frame.ids, frame.type_ids, strict=True)):
            if special[at]:
                ids.append(id)
            elif at == 0 or special[at - 1] or frame.sequence_ids[at] != frame.sequence_ids[at - 1]:
                starts[len(starts)] = len(ids)
                ids += next(sequences)
            types += [type] * (len(ids) - len(types))
        return ids, types, starts[0]


def load_tokenizer(folder: Path) -> Any:
    """The bare tokenizer, which loads faster than the one that transformers wraps around it."""
    from tokenizers import Tokenizer

    tokenizer: Any
    if (folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:
        from transformers import AutoTokenizer

        wrapped: Any = AutoTokenizer.from_pretrained(folder)
        tokenizer = wrapped.backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # A "</s>" in a user's text stays text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def readable(text: str) -> str:
    """`text` at the same length, without the lone surrogates that a tokenizer refuses."""
    return _SURROGATE.sub("\ufffd", text)


def by_length(lengths: Sequence[int], most_tokens: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Batches of indices into `lengths`, each of similar lengths."""
    batch: list[int] = []
    total = 0
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = lengths[at] * (len(batch) + 1)
        # Small batches are slow too, so some padding is always accepted.
        wasteful = padded - total - lengths[at] > max(64, _MOST_PADDING * padded)
        if batch and (padded > most_tokens or wasteful):
            yield batch
            batch, total = [], 0
        batch.append(at)
        total += lengths[at]
    if batch:
        yield batch


def _judged(offsets: list[tuple[int, int]], spans: list[tuple[int, int]]) -> np.ndarray:
    starts, ends = np.array(offsets, dtype=int).reshape(-1, 2).T
    judged = np.full(len(offsets), not spans)
    for start, end in spans:
        judged |= (starts < end) & (ends > start)
    return judged


def _stretches(judged: np.ndarray, context: int) -> Iterator[tuple[int, int]]:
    """The judged tokens with their context, joined where they meet."""
    places = np.flatnonzero(judged)
    for run in np.split(places, np.flatnonzero(np.diff(places) > 2 * context + 1) + 1):
        yield max(0, int(run[0]) - context), min(len(judged), int(run[-1]) + 1 + context)


def _cuts(first: int, last: int, room: int, gap: Callable[[int], int]) -> list[int]:
    """Bounds of parts of similar length, each at the widest gap that is near."""
    cuts = [first]
    while (left := last - cuts[-1]) > room:
        even = left // -(-left // room)
        near = range(cuts[-1] + max(1, even * 3 // 4), cuts[-1] + min(room, even * 5 // 4) + 1)
        cuts.append(max(near, key=lambda at: (gap(at), -abs(at - cuts[-1] - even))))
    return [*cuts, last]


def _gap(text: str, offsets: list[tuple[int, int]], at: int) -> int:
    """2 if a sentence ends before this token, 1 if a word does, else 0."""
    end = offsets[at - 1][1]
    before, after = text[end - 1 : end], text[end : end + 1]
    return 0 if not after.isspace() else 2 if before in ".!?" or after == "\n" else 1
