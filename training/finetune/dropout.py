"""Dropout that is cheap on a processor, where torch's takes as long as the layer it follows."""

from typing import Any

import torch
from torch import Tensor, nn


class _ByteDropout(nn.Dropout):
    """Takes eight choices from each random number, so its rate is a multiple of 1/256."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        numbers = torch.empty(-(-input.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        dropped = round(self.p * 256)
        kept = numbers.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * kept.view(torch.uint8).to(input.dtype) * (256 / (256 - dropped))


def quicken_dropout(model: Any) -> None:
    """Swap the dropout modules of a model that is on the CPU."""
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Dropout) and module.p > 0:
            model.set_submodule(name, _ByteDropout(module.p).train(module.training))
