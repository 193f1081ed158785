"""Rows as the network takes them: one example for each input, whichever heads it teaches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...classifiers.encoder import Head, Query
from ...classifiers.encoder.windows import Window, Windows
from ...schemas.errors import InputError
from .rows import Row


class Targets(NamedTuple):
    """What one head should answer, with a line for each example."""

    values: Tensor
    """For each label: 1 if it is right, 0 if it isn't, NaN if that isn't known."""
    weights: Tensor
    """0 where the example has no label for this head."""

    def at(self, examples: Sequence[int] | Tensor) -> "Targets":
        return Targets(self.values[examples], self.weights[examples])


@dataclass(frozen=True)
class Examples:
    """The examples of one side: those to train on, or the held-out ones."""

    windows: list[list[Window]]
    targets: dict[str, Targets]
    rows: dict[str, dict[int, Row]]
    """By head, then by example."""

    def __len__(self) -> int:
        return len(self.windows)

    @property
    def tokens(self) -> int:
        return sum(len(window.ids) for each in self.windows for window in each)


def examples_of(rows: Sequence[Row], heads: Sequence[Head], cut: Windows) -> Examples:
    places: dict[Query, int] = {}
    windows: list[list[Window]] = []
    by_head: dict[str, dict[int, Row]] = {head.name: {} for head in heads}
    for row in rows:
        if (at := places.setdefault(row.query, len(places))) == len(windows):
            try:
                # Offsets would be most of the memory, and training has no use for them.
                windows.append([window._replace(offsets=[]) for window in cut(row.query)])
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from None
        by_head[row.head][at] = row
    targets = {head.name: targets_of(head, by_head[head.name], len(windows)) for head in heads}
    return Examples(windows, targets, by_head)


def targets_of(head: Head, rows: dict[int, Row], size: int) -> Targets:
    values = [[float("nan")] * len(head.labels)] * size
    weights = [0.0] * size
    for at, row in rows.items():
        said = dict.fromkeys(row.unknown, float("nan")) | dict.fromkeys(row.labels, 1.0)
        values[at] = [said.get(label, 0.0) for label in head.labels]
        weights[at] = row.weight
    return Targets(torch.tensor(values), torch.tensor(weights))


def losses(head: Head, logits: Tensor, targets: Targets) -> Tensor:
    """Each example's weighted log loss. Unknown labels cost nothing, and any right one will do."""
    values, weights = targets.values.to(logits.device), targets.weights.to(logits.device)
    if head.multi_label:
        each = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, values.nan_to_num().to(logits.dtype), reduction="none"
        )
        # Otherwise a head with many labels would outweigh the others.
        return weights * (each * ~values.isnan()).sum(1) / len(head.labels) ** 0.5
    right = logits.masked_fill(values == 0, float("-inf"))
    return weights * (logits.logsumexp(1) - right.logsumexp(1))
