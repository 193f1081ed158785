"""Where an encoder runs, and whether it multiplies in bfloat16."""

import os
from typing import Any

import torch
from torch import nn

from ...schemas.errors import InputError

# Below this width, converting the numbers costs what the faster products save.
_LEAST_WIDTH = 256


def best_device() -> str:
    """A GPU if there is one, unless RHETOGRAPH_DEVICE says otherwise."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    devices = [*(name for name in found if found[name]), "cpu"]
    device = os.environ.get("RHETOGRAPH_DEVICE") or devices[0]
    if device not in devices:
        raise InputError(
            f"RHETOGRAPH_DEVICE is {device!r}, but this machine has only: {', '.join(devices)}."
        )
    return device


def best_precision(device: str, width: int) -> str:
    """bfloat16 where the hardware has instructions for it, unless RHETOGRAPH_PRECISION is set."""
    named = os.environ.get("RHETOGRAPH_PRECISION")
    if named in ("float32", "bfloat16"):
        return named
    # Language models share the setting, and only they have int8.
    if named and named != "int8":
        raise InputError(f"RHETOGRAPH_PRECISION is {named!r}. Use float32, bfloat16 or int8.")
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # ATEN_CPU_CAPABILITY can hold torch to an older instruction set than the processor's.
        avx512 = device == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
        native = avx512 and torch.cpu.get_capabilities().get("avx512_bf16")
    return "bfloat16" if native and width >= _LEAST_WIDTH else "float32"


def computing(device: str, precision: str) -> Any:
    """The context of a forward pass. Sums between layers and their norms stay in float32."""
    return torch.autocast(device, torch.bfloat16, enabled=precision == "bfloat16")


def narrow_linears(model: Any) -> None:
    """Round the linear layers to bfloat16 once, which `computing` would do for every batch."""
    for module in model.modules():
        if isinstance(module, nn.Linear):
            module.bfloat16()
