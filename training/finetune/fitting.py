"""The convex fits: a head over frozen features, and a temperature over its logits."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ...classifiers.encoder import Head
from .examples import Targets, losses

# scikit-learn's C, for standardised features. Its own solver can't take a row with several right
# labels, unknown labels, or a head to stay close to.
_STRENGTHS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)
_TEMPERATURES = torch.logspace(-0.5, 1.2, 69)


def fit_head(
    head: Head,
    start: tuple[Tensor, Tensor],
    train: tuple[Tensor, Targets],
    held_out: tuple[Tensor, Targets],
) -> list[tuple[Tensor, Tensor]]:
    """Logistic regressions, drawn less and less towards `start`. Held-out rows prefer the last."""
    taught = train[1].weights.nonzero()[:, 0]
    features, targets = train[0][taught], train[1].at(taught)
    total = targets.weights.sum()
    scale = len(head.labels) ** 0.5 if head.multi_label else 1
    weight, bias = (tensor.clone().requires_grad_() for tensor in start)
    fits: list[tuple[Tensor, Tensor]] = []
    lowest = float("inf")
    for strength in _STRENGTHS:

        def cost(strength: float = strength) -> Tensor:
            fit = losses(head, features @ weight.T + bias, targets).sum() * scale
            return (fit + (weight - start[0]).square().sum() / (2 * strength)) / total

        _minimise(cost, [weight, bias])
        with torch.no_grad():
            loss = calibrated(head, held_out[0] @ weight.T + bias, held_out[1])[1]
        if loss >= lowest:
            break
        fits.append((weight.detach().clone(), bias.detach().clone()))
        lowest = loss
    return fits


def calibrated(head: Head, logits: Tensor, targets: Targets) -> tuple[float, float]:
    """The temperature that suits these logits best, and their mean loss under it."""
    taught = targets.weights.nonzero()[:, 0]
    logits, targets = logits[taught], targets.at(taught)
    totals = torch.stack([losses(head, logits / t, targets).sum() for t in _TEMPERATURES])
    # A prior near 1: a few rows that are all right would otherwise make every answer certain.
    at = int((totals + 2 * _TEMPERATURES.log().square()).argmin())
    return float(_TEMPERATURES[at]), float(totals[at] / targets.weights.sum())


def _minimise(cost: Callable[[], Tensor], parameters: list[Tensor]) -> None:
    optimizer: Any = torch.optim.LBFGS(
        parameters,
        max_iter=60,
        history_size=10,
        tolerance_change=1e-6,
        line_search_fn="strong_wolfe",
    )

    def step() -> Tensor:
        optimizer.zero_grad()
        value = cost()
        value.backward()
        return value.detach()

    optimizer.step(step)
