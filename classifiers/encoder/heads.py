"""From an encoder's vectors to the logits of all its heads."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .manifest import Head


class LinearHeads:
    """Logits that are linear in the mean of a text's vectors."""

    def __init__(self, tensors: Mapping[str, Tensor], heads: Sequence[Head]) -> None:
        self._weight, self._bias = (
            torch.cat([tensors[f"{kind}:{head.name}"] for head in heads]).float()
            for kind in ("weight", "bias")
        )

    def condensed(self, vectors: Tensor) -> Tensor:
        """As much of each token's vector as the heads need. Means are taken of these."""
        return functional.linear(vectors, self._weight, self._bias)

    def logits(self, means: Tensor) -> Tensor:
        return means

    def by_token(self, tokens: Tensor) -> Tensor:
        """A row for each token. Their mean is the text's logits."""
        return tokens


class KernelHeads(LinearHeads):
    """Logits that are linear in a text's similarities to landmarks, which are training rows."""

    def __init__(self, tensors: Mapping[str, Tensor], heads: Sequence[Head]) -> None:
        super().__init__(tensors, heads)
        self._centre, self._spread = tensors["centre"], tensors["spread"]
        self._landmarks = tensors["landmarks"].float()

    def condensed(self, vectors: Tensor) -> Tensor:
        return (folded(vectors, len(self._centre)) - self._centre) / self._spread

    def logits(self, means: Tensor) -> Tensor:
        return functional.linear(similarities(means, self._landmarks), self._weight, self._bias)

    def by_token(self, tokens: Tensor) -> Tensor:
        """The text's logits, and how far each token pulls them, to first order.

        The mean's length is held fixed, or the words that set its direction would count for little.
        """
        mean = tokens.mean(0)
        pulls, near = (tokens - mean) / mean.norm(), similarities(mean, self._landmarks)
        changes = torch.linalg.multi_dot([pulls, self._landmarks.T, (self._weight * near).T])
        return self._weight @ near + self._bias + changes


def heads_of(tensors: Mapping[str, Tensor], heads: Sequence[Head]) -> LinearHeads:
    return (KernelHeads if "landmarks" in tensors else LinearHeads)(tensors, heads)


def folded(vectors: Tensor, width: int) -> Tensor:
    """The mean of the layers that stand side by side in each vector."""
    return vectors.unflatten(-1, (-1, width)).mean(-2)


def similarities(vectors: Tensor, landmarks: Tensor) -> Tensor:
    """A Gaussian kernel between directions, up to a factor. Longer landmarks make it sharper."""
    return (functional.normalize(vectors, dim=-1) @ landmarks.T).exp_()
