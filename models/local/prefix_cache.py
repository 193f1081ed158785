"""The keys and values of recent prompts, in a tree that stores a shared beginning once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def between(chunks: list[Tensor], start: int, end: int) -> list[Tensor]:
    """Views of the keys and values of tokens `start` to `end`."""
    views: list[Tensor] = []
    for chunk in chunks:
        if start < chunk.shape[3] and end > 0:
            views.append(chunk[:, :, :, max(start, 0) : end])
        start, end = start - chunk.shape[3], end - chunk.shape[3]
    return views


@dataclass
class _Node:
    tokens: list[int]
    chunk: Tensor
    used: int
    children: dict[int, "_Node"] = field(default_factory=dict[int, "_Node"])


class PrefixCache:
    """Holds at most `limit` bytes, and forgets the endings that were used longest ago."""

    def __init__(self, limit: int) -> None:
        self._limit, self._clock = limit, 0
        self._roots: dict[int, _Node] = {}
        self.size = 0

    def find(self, tokens: list[int]) -> list[Tensor]:
        """The keys and values of the longest known beginning of `tokens`."""
        return [node.chunk[:, :, :, :count] for node, count in self._walk(tokens)]

    def add(self, tokens: list[int], chunks: list[Tensor]) -> None:
        path = list(self._walk(tokens))
        known = sum(count for _, count in path)
        # A prompt too long for the cache keeps its beginning, which others may share.
        end = min(len(tokens), self._limit * chunks[0].shape[3] // chunks[0].nbytes)
        if known >= end:
            return
        siblings = self._roots
        if path:
            node, count = path[-1]
            if count < len(node.tokens):
                # Copies, since a view would keep the memory of a forgotten part alive.
                head, tail = (part.clone() for part in node.chunk.tensor_split([count], dim=3))
                rest = _Node(node.tokens[count:], tail, node.used - 1, node.children)
                node.tokens, node.chunk = node.tokens[:count], head
                node.children = {rest.tokens[0]: rest}
            siblings = node.children
        chunk = torch.cat(between(chunks, known, end), dim=3)
        siblings[tokens[known]] = _Node(tokens[known:end], chunk, self._clock)
        self.size += chunk.nbytes
        while self.size > self._limit:
            siblings, leaf = min(self._leaves(), key=lambda pair: pair[1].used)
            self.size -= siblings.pop(leaf.tokens[0]).chunk.nbytes

    def _walk(self, tokens: list[int]) -> Iterator[tuple[_Node, int]]:
        self._clock += 1
        children, position = self._roots, 0
        while position < len(tokens) and (node := children.get(tokens[position])):
            count = shared_length(node.tokens, tokens[position:])
            node.used = self._clock
            yield node, count
            if count < len(node.tokens):
                return
            children, position = node.children, position + count

    def _leaves(self) -> Iterator[tuple[dict[int, _Node], _Node]]:
        levels = [self._roots]
        while levels:
            siblings = levels.pop()
            for node in siblings.values():
                if node.children:
                    levels.append(node.children)
                else:
                    yield siblings, node
