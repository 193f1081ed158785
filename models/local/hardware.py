"""Choosing the device and number types for a model, and checking that it will fit."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from ...schemas.errors import InputError, ModelError, unknown

GB = 10**9
# What the caches and a forward pass need beside the weights.
_WORKING_BYTES = GB
# Up to this size, float32 is cheap enough to be worth its exactness.
_SMALL_PARAMETERS = 500_000_000


@dataclass(frozen=True)
class Plan:
    """Where a model runs, the type its weights are kept in, and the type of its matrix products."""

    device: str
    storage: torch.dtype
    products: torch.dtype


def plan_for(parameters: int) -> Plan:
    """The best plan for this machine, unless RHETOGRAPH_DEVICE or _PRECISION says otherwise."""
    devices = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    device = os.environ.get("RHETOGRAPH_DEVICE") or next(d for d in devices if devices[d])
    if not devices.get(device):
        raise InputError(
            f"RHETOGRAPH_DEVICE is {device!r}, but this machine has only: "
            f"{', '.join(d for d in devices if devices[d])}."
        )
    half, full = torch.bfloat16, torch.float32
    if device == "cuda" and not torch.cuda.is_bf16_supported():
        half = torch.float16
    plans = {
        "float32": Plan(device, full, full),
        "bfloat16": Plan(device, half, half),
        "mixed": Plan(device, half, full if device == "cpu" else half),
    }
    features = torch.cpu.get_capabilities()
    if parameters <= _SMALL_PARAMETERS:
        best = "float32"
    else:
        # Without these instructions, bfloat16 products are emulated at a fifth of float32's speed.
        best = "bfloat16" if features.get("avx512_bf16") or features.get("amx_bf16") else "mixed"
    precision = os.environ.get("RHETOGRAPH_PRECISION") or best
    if precision not in plans:
        raise unknown("RHETOGRAPH_PRECISION", precision, plans)
    return plans[precision]


def check_fit(source: str, parameters: int, plan: Plan) -> None:
    """Raise `ModelError`, with what to do, if the model is too large for the free memory."""
    weights = parameters * plan.storage.itemsize
    needed, free = weights + min(_WORKING_BYTES, weights), _free_memory(plan.device)
    if needed > free:
        raise ModelError(
            f"hf:{source} needs about {needed / GB:.1f} GB of memory on the {plan.device.upper()}, "
            f"and {free / GB:.1f} GB is free. Close other programs, choose a smaller model "
            "(hf:HuggingFaceTB/SmolLM2-1.7B-Instruct needs 4.4 GB), or use a server or hosted "
            "model with openai:NAME. To try anyway, set RHETOGRAPH_MEMORY_GB to a larger figure."
        )


def _free_memory(device: str) -> float:
    if stated := os.environ.get("RHETOGRAPH_MEMORY_GB"):
        try:
            return float(stated) * GB
        except ValueError:
            raise InputError(f"RHETOGRAPH_MEMORY_GB must be a number, not {stated!r}.") from None
    if device == "cuda":
        return torch.cuda.mem_get_info()[0]
    free = psutil.virtual_memory().available
    # In a container, the machine's figure overstates what this process may take.
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        try:
            return min(free, int(Path(limit).read_text()) - psutil.Process().memory_info().rss)
        except (OSError, ValueError):
            continue
    return free
