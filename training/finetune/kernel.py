"""Heads over a frozen encoder that go by a text's similarity to the training rows.

On a few thousand rows this is about three points of F1 better than a linear head. The similarities
are to a sample of the rows, the landmarks (Nyström's method), so the cost grows in line with them.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ...classifiers.encoder import Head
from ...classifiers.encoder.heads import similarities
from .examples import Targets
from .fitting import calibrated, fit_head

_MOST_LANDMARKS = 4096
# These were chosen on train and dev rows of logic and reddit_sahai.
_SHARPNESS = 1.25
_RIDGES = (0.05, 0.15, 0.5, 1.0, 3.0)
# Brings ridge regression's scores near to logits, and the features near to standardised ones.
_SCORE_SCALE, _FEATURE_SCALE = 10.0, 32.0
_ROWS_AT_ONCE = 2048

Side = tuple[Tensor, Mapping[str, Targets]]
"""Each example's vector, and what each head should answer."""


def fit_kernel(
    heads: Sequence[Head], train: Side, held_out: Side, ridge: float | None
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The tensors of `KernelHeads`, and by head their calibrated logits for the held-out rows."""
    centre, variance = train[0].mean(0), train[0].var(0)
    spread = (variance + 0.05 * variance.mean() + 1e-12).sqrt()
    own, held = ((vectors - centre) / spread for vectors, _ in (train, held_out))
    chosen = own[torch.randperm(len(own))[:_MOST_LANDMARKS]]
    tensors = {"centre": centre, "spread": spread}
    tensors["landmarks"] = (_SHARPNESS * functional.normalize(chosen)).half()
    landmarks = tensors["landmarks"].float()
    whitening = _whitening(landmarks)

    def features(vectors: Tensor) -> Tensor:
        found = torch.empty(len(vectors), len(landmarks))
        for part, rows in zip(
            vectors.split(_ROWS_AT_ONCE), found.split(_ROWS_AT_ONCE), strict=True
        ):
            torch.matmul(similarities(part, landmarks), whitening, out=rows)
        return found

    own, held = features(own), features(held)
    answers: dict[str, Tensor] = {}
    for head in heads:
        fit = _logistic if head.multi_label else partial(_ridge, [ridge] if ridge else _RIDGES)
        targets = held_out[1][head.name]
        weight, bias = fit(head, (own, train[1][head.name]), (held, targets))
        logits = held @ weight.T + bias
        temperature, _ = calibrated(head, logits, targets)
        tensors[f"weight:{head.name}"] = weight @ whitening.T / temperature
        tensors[f"bias:{head.name}"] = bias / temperature
        answers[head.name] = logits / temperature
    return tensors, answers


def _whitening(landmarks: Tensor) -> Tensor:
    """Turns similarities into features whose dot products are the kernel, which is 1 at most."""
    peak = torch.tensor(_SHARPNESS).exp()
    identity = torch.eye(len(landmarks), dtype=torch.float64)
    kernel = similarities(landmarks.double(), landmarks.double()) / peak
    root = torch.linalg.cholesky(kernel + 0.005 * identity)
    return (torch.linalg.solve_triangular(root, identity, upper=False).T / peak).float()


def _ridge(
    ridges: Sequence[float],
    head: Head,
    train: tuple[Tensor, Targets],
    held_out: tuple[Tensor, Targets],
) -> tuple[Tensor, Tensor]:
    """Least squares on 0 and 1. For one label a text, it is right more often than log loss."""
    values, weights = train[1]
    wanted = functional.normalize(values.nan_to_num(), p=1)
    if weights.unique().tolist() in ([1.0], [0.0, 1.0]):
        # Unless the rows have weights of their own, a rare label's count for more.
        sizes = wanted.sum(0)
        weights = wanted @ (sizes.mean() / sizes.clamp(min=1)).sqrt()
    width = train[0].shape[1]
    gram, moments = torch.zeros(width, width), torch.zeros(width, len(head.labels))
    for rows in weights.nonzero()[:, 0].split(_ROWS_AT_ONCE):
        weighted = (features := train[0][rows]).T * weights[rows]
        gram += weighted @ features
        moments += weighted @ wanted[rows]
    # With heavy weights, float32's rounding would outweigh the ridge.
    ridges = [max(ridge, 1e-6 * float(gram.trace())) for ridge in ridges]
    roots = (torch.linalg.cholesky(gram + ridge * torch.eye(width)) for ridge in ridges)
    fits = [_SCORE_SCALE * torch.cholesky_solve(moments, root).T for root in roots]
    best = min(fits, key=lambda fit: calibrated(head, held_out[0] @ fit.T, held_out[1])[1])
    return best, torch.zeros(len(head.labels))


def _logistic(
    head: Head, train: tuple[Tensor, Targets], held_out: tuple[Tensor, Targets]
) -> tuple[Tensor, Tensor]:
    taught = train[1].weights.nonzero()[:, 0]
    features = train[0][taught]
    centre = features.mean(0)
    weight, bias = fit_head(
        head,
        (torch.zeros(len(head.labels), len(centre)), torch.zeros(len(head.labels))),
        (features.sub_(centre).mul_(_FEATURE_SCALE), train[1].at(taught)),
        ((held_out[0] - centre) * _FEATURE_SCALE, held_out[1]),
    )[-1]
    return weight * _FEATURE_SCALE, bias - weight @ centre * _FEATURE_SCALE
