"""What to do with logits: score a list of labels, or write a reply."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from ...schemas.errors import InputError, ModelError
from ..backends.base import Settings


@dataclass
class Feed:
    """Tokens to add to a sequence, and the logits that are wanted after them (see `Piece`)."""

    tokens: list[int]
    paths: list[tuple[int, ...]] = field(default_factory=list[tuple[int, ...]])
    candidates: list[int] | None = None


# It yields feeds, is sent the logits for each, and returns its result.
Program = Generator[Feed, Tensor, Any]


def score(prompt: list[int], labels: list[list[int]]) -> Program:
    """The probability of each label, given that the reply is one of them, in one pass.

    The model is consulted only where labels part ways, and only on the tokens that they part by.
    """
    following: dict[tuple[int, ...], set[int]] = {}
    for label in labels:
        for depth, token in enumerate(label):
            following.setdefault(tuple(label[:depth]), set()).add(token)
    if len({tuple(label) for label in labels} - set(following)) < len(labels):
        raise InputError("Two labels are spelled alike. Give each a name of its own.")
    forks = {path: sorted(tokens) for path, tokens in following.items() if len(tokens) > 1}
    paths = sorted({fork[:depth] for fork in forks for depth in range(1, len(fork) + 1)})
    candidates = sorted({token for tokens in forks.values() for token in tokens})
    logits = yield Feed(prompt, paths, candidates)
    chance: dict[tuple[int, ...], float] = {}
    for fork, tokens in forks.items():
        row = logits[paths.index(fork) + 1 if fork else 0]
        shares = row[[candidates.index(token) for token in tokens]].double().softmax(0).tolist()
        chance |= {(*fork, token): share for token, share in zip(tokens, shares, strict=True)}
    if not all(map(math.isfinite, chance.values())):
        raise ModelError("The model's scores are not numbers. Try RHETOGRAPH_PRECISION=float32.")
    return [
        math.prod(chance.get(tuple(label[: depth + 1]), 1.0) for depth in range(len(label)))
        for label in labels
    ]


def write(
    prompt: list[int],
    *,
    limit: int,
    settings: Settings,
    endings: frozenset[int],
    grammar: Any = None,
    on_token: Callable[[int], None],
) -> Program:
    """The tokens of a reply, and whether it was complete within `limit`.

    With an llguidance `grammar`, what it leaves no choice about is added without asking the model.
    """
    written: list[int] = []
    unfed = list(prompt)
    while len(written) < limit:
        tokens: list[int] = grammar.compute_ff_tokens()[: limit - len(written)] if grammar else []
        if not tokens:
            logits = (yield Feed(unfed))[0]
            unfed = []
            if grammar:
                allowed = torch.frombuffer(
                    bytearray(grammar.compute_logit_bias()), dtype=torch.uint8
                )
                # Either of the tokenizer and the model may have tokens that the other lacks.
                logits = logits[: len(allowed)].masked_fill(allowed[: len(logits)] == 0, -torch.inf)
            tokens = [pick(logits, settings)]
            if tokens[0] in endings:
                return written, True
        for token in tokens:
            on_token(token)
        written += tokens
        unfed += tokens
        if grammar and not grammar.consume_tokens(tokens):
            raise ModelError(f"The reply left its JSON schema: {grammar.get_error()[:200]}")
        if grammar and grammar.is_stopped():
            return written, True
    return written, False


def pick(logits: Tensor, settings: Settings) -> int:
    """A sample from the `top_k` likeliest, and of those the fewest that add up to `top_p`."""
    if settings.temperature == 0:
        return int(logits.argmax())
    scaled = logits.double() / settings.temperature
    if not settings.sampling:
        return int(torch.multinomial(scaled.softmax(0), 1))
    best, tokens = scaled.topk(min(settings.top_k or len(scaled), len(scaled)))
    shares = best.softmax(0)
    if settings.top_p is not None:
        shares = shares[: int((shares.cumsum(0) < settings.top_p).sum()) + 1]
    return int(tokens[torch.multinomial(shares, 1)])
