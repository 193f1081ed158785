"""The training loop. A resumed run takes exactly the steps that an unbroken one would."""

import random
import time
from collections.abc import Iterator
from typing import Any, Protocol

import torch
from torch import Tensor

from ...schemas.errors import ModelError
from .checkpoints import Checkpoint, State, put
from .progress import Progress
from .recipes import Recipe

_SAVE_SECONDS = 30
# A whole large model takes long to write, and saving gets at most this share of the time.
_SAVING_SHARE = 0.05
_LOOKS = 4
# Batches are drawn from runs this long that are sorted by length: little padding, and still mixed.
_BATCHES_SORTED = 50


class Learner(Protocol):
    """A model with its rows, as the loop sees it."""

    parameters: dict[str, Tensor]
    lengths: list[int]
    """The tokens that each training example costs."""
    step_cost: float
    """The work of training on one token, in forward passes of one layer."""
    look_cost: float
    """The work of reading the held-out rows."""

    def optimizer(self) -> Any: ...

    def first_answers(self) -> dict[str, Tensor] | None:
        """The held-out logits before tuning, if the model can already answer."""

    def begin(self) -> None:
        """Called before the first step."""

    def backward(self, batch: list[int]) -> float:
        """Add this batch's gradients, and return its loss."""
        ...

    def answers(self) -> dict[str, Tensor]: ...

    def loss(self, answers: dict[str, Tensor]) -> float:
        """How bad these held-out answers are. The checkpoint with the least is kept."""
        ...


def tuning_work(learner: Learner, epochs: int) -> float:
    return epochs * sum(learner.lengths) * learner.step_cost + learner.look_cost * max(
        epochs, _LOOKS
    )


def tune(
    learner: Learner, recipe: Recipe, seed: int, checkpoint: Checkpoint, progress: Progress
) -> tuple[State, int]:
    """Leave the learner at its best checkpoint. Also returns the step that it resumed from."""
    epochs = recipe.epochs or 0
    batches = [b for epoch in range(epochs) for b in _batches(learner, recipe.batch, seed, epoch)]
    count = max(epochs, _LOOKS)
    looks = {-(-len(batches) * n // count) for n in range(1, count + 1)}
    optimizer = learner.optimizer()
    rates = [group["lr"] for group in optimizer.param_groups]
    state = checkpoint.restore(learner.parameters, optimizer) or State()
    resumed = state.step

    def look(answers: dict[str, Tensor]) -> None:
        loss = learner.loss(answers)
        if all(loss < earlier["loss"] for earlier in state.history):
            state.best = {name: p.detach().cpu().clone() for name, p in learner.parameters.items()}
            state.best_step, state.answers = state.step, answers
        epoch = round(epochs * state.step / max(len(batches), 1), 2)
        state.history.append({"step": state.step, "epoch": epoch, "loss": round(loss, 5)})

    if not resumed and (answers := learner.first_answers()):
        look(answers)
        learner.begin()
    costs = [
        sum(learner.lengths[at] for at in batch) * learner.step_cost
        + learner.look_cost * (step in looks)
        for step, batch in enumerate(batches, 1)
    ]
    progress.left = sum(costs[resumed:])
    progress.resume()
    due = time.monotonic() + _SAVE_SECONDS
    for step in range(resumed, len(batches)):
        torch.manual_seed(random.Random(f"{seed} step {step}").getrandbits(63))
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * _schedule(recipe, step, len(batches))
        optimizer.zero_grad()
        loss = learner.backward(batches[step])
        norm = torch.nn.utils.clip_grad_norm_(learner.parameters.values(), 1.0)
        if not norm.isfinite():
            raise ModelError(f"Training diverged at step {step + 1}. Lower --rate ({recipe.rate}).")
        optimizer.step()
        state.step = step + 1
        if state.step in looks:
            look(learner.answers())
        if state.step in looks or time.monotonic() > due:
            began = time.monotonic()
            checkpoint.save(state, learner.parameters, optimizer)
            due = began + max(_SAVE_SECONDS, (time.monotonic() - began) / _SAVING_SHARE)
        where = f"epoch {step * epochs // len(batches) + 1} of {epochs}"
        progress.advance(
            costs[step], f"{where}, step {state.step} of {len(batches)}, loss {loss:.2f}"
        )
    put(state.best, learner.parameters)
    return state, resumed


def _batches(learner: Learner, size: int, seed: int, epoch: int) -> list[list[int]]:
    chance = random.Random(f"{seed} epoch {epoch}")
    order = chance.sample(range(len(learner.lengths)), len(learner.lengths))
    runs = (sorted(r, key=learner.lengths.__getitem__) for r in _cut(order, size * _BATCHES_SORTED))
    batches = [batch for run in runs for batch in _cut(run, size)]
    return chance.sample(batches, len(batches))


def _cut(items: list[int], size: int) -> Iterator[list[int]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _schedule(recipe: Recipe, step: int, steps: int) -> float:
    """A linear warm-up, then a linear decay, except for T5, whose rate stays."""
    warm = max(1, round(recipe.warm_up * steps))
    if step < warm:
        return (step + 1) / warm
    return 1.0 if recipe.method == "written" else (steps - step) / (steps - warm)
