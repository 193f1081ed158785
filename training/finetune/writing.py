"""A model that writes its label, as something to train: Pan et al.'s T5 baseline."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ...classifiers.encoder.network import padded
from ...classifiers.encoder.precision import computing
from ...classifiers.encoder.windows import Window, by_length
from ...classifiers.encoder.writing import Writer, agreed, matched
from ...schemas.errors import InputError
from .dropout import quicken_dropout
from .preparing import Prepared
from .recipes import Recipe
from .rows import Row
from .scoring import macro_f1

_TOKENS_A_PASS = 2048
_IGNORED = -100


class WritingLearner:
    """Every weight is tuned. Each row is asked with the definitions of its own source."""

    def __init__(self, writer: Writer, recipe: Recipe, prepared: Prepared, seed: int) -> None:
        self._writer, self._recipe, self._taxonomies = writer, recipe, prepared.taxonomies
        self._head = prepared.heads[0]
        self.held = [row for row in prepared.rows if row.held_out]
        self._held_windows = [self._windows(row) for row in self.held]
        self._train = [
            (window, self._answer(row))
            for row in _balanced([row for row in prepared.rows if not row.held_out], seed)
            for window in self._windows(row)
        ]
        self.lengths = [len(window.ids) for window, _ in self._train]
        self.step_cost = 3.6
        self.look_cost = 1.5 * sum(len(w.ids) for each in self._held_windows for w in each)
        if writer.device == "cpu":
            quicken_dropout(writer.model)
        self.parameters: dict[str, Tensor] = dict(writer.model.requires_grad_().named_parameters())

    def optimizer(self) -> Any:
        from transformers.optimization import Adafactor

        # Unlike torch's, this Adafactor can keep to the rate that it is given.
        return Adafactor(
            self.parameters.values(),
            lr=self._recipe.rate,
            scale_parameter=False,
            relative_step=False,
        )

    def first_answers(self) -> None:
        return None

    def begin(self) -> None:
        return None

    def backward(self, batch: list[int]) -> float:
        writer, total = self._writer, 0.0
        writer.model.train()
        tokens = sum(len(self._train[at][1]) for at in batch)
        for group in by_length([self.lengths[at] for at in batch], _TOKENS_A_PASS):
            windows, answers = zip(*(self._train[batch[at]] for at in group), strict=True)
            labels = padded(list(answers), _IGNORED, writer.device)
            with computing(writer.device, writer.precision):
                mean = writer.model(**writer.inputs(windows), labels=labels, use_cache=False).loss
            loss = mean * sum(map(len, answers)) / tokens
            loss.backward()
            total += loss.item()
        return total

    def answers(self) -> dict[str, Tensor]:
        self._writer.model.eval()
        written = iter(self._writer.write([w for each in self._held_windows for w in each]))
        found = (
            matched(agreed(each, [next(written) for _ in each]), self._taxonomies[row.source])
            for row, each in zip(self.held, self._held_windows, strict=True)
        )
        lines = [[each.get(label, 0.0) for label in self._head.labels] for each in found]
        return {self._head.name: torch.tensor(lines)}

    def loss(self, answers: dict[str, Tensor]) -> float:
        return 1 - macro_f1(self._head, answers[self._head.name].numpy(), self.held)

    def tensors(self) -> dict[str, Tensor]:
        return {f"tuned:{name}": p.detach().cpu() for name, p in self.parameters.items()}

    def _windows(self, row: Row) -> list[Window]:
        try:
            found = self._writer.windows(row.query, self._taxonomies[row.source])
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
        return [window._replace(offsets=[]) for window in found]

    def _answer(self, row: Row) -> list[int]:
        name = self._taxonomies[row.source].label(row.labels[0]).name
        return self._writer.tokenizer.encode(name).ids


def _balanced(rows: Sequence[Row], seed: int) -> list[Row]:
    """Each source, repeated up to the geometric mean of its own size and the largest's."""
    sources: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        sources[row.source].append(row)
    largest, chance = max(map(len, sources.values())), random.Random(seed)
    balanced: list[Row] = []
    for each in sources.values():
        copies, more = divmod(round((len(each) * largest) ** 0.5), len(each))
        balanced += each * copies + chance.sample(each, more)
    return balanced
