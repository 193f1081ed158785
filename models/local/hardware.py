"""Choosing the device and number types for a model, and checking that it will fit."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from ...schemas.errors import InputError, ModelError

GB = 10**9
# What the caches and a forward pass need beside the weights.
_WORKING_BYTES = GB
# Up to this size, float32 is cheap enough to be worth its exactness.
_SMALL_PARAMETERS = 500_000_000


@dataclass(frozen=True)
class Plan:
    """Where a model runs, and in what numbers."""

    device: str
    # Of the linear layers: float32, bfloat16 or int8.
    precision: str
    # Whether the model goes through `PackedForward`.
    packed: bool
    # Whether the processor multiplies bfloat16 itself. Emulating it is far slower than widening.
    native_half: bool
    # Whether it has instructions for 8-bit dot products.
    vnni: bool

    @property
    def storage(self) -> torch.dtype:
        """The type that the weights are read as."""
        if self.precision == "float32":
            return torch.float32
        lacks_bfloat16 = self.device == "cuda" and not torch.cuda.is_bf16_supported(
            including_emulation=False
        )
        return torch.float16 if lacks_bfloat16 else torch.bfloat16


@dataclass(frozen=True)
class Instructions:
    """What the processor multiplies with instructions of its own."""

    bfloat16: bool
    int8: bool
    vnni: bool


def instructions() -> Instructions:
    features = torch.cpu.get_capabilities()
    # ATEN_CPU_CAPABILITY can hold torch to an older instruction set than the processor's.
    avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return Instructions(
        bfloat16=avx512 and bool(features.get("avx512_bf16")),
        int8=bool(features.get("avx2")) and hasattr(torch.ops.onednn, "qlinear_prepack"),
        vnni=bool(features.get("avx512_vnni" if avx512 else "avx_vnni")),
    )


def plan_for(parameters: int, *, packable: bool, int8_agrees: bool) -> Plan:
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
    packed, able = packable and device == "cpu", instructions()
    offered = ["float32", "bfloat16", *["int8"] * (packed and able.int8)]
    # Without VNNI the weights are a little coarser, and int8 has no fidelity to spare.
    best = "int8" if int8_agrees and able.vnni and "int8" in offered else "bfloat16"
    precision = os.environ.get("RHETOGRAPH_PRECISION") or (
        "float32" if parameters <= _SMALL_PARAMETERS else best
    )
    if precision not in offered:
        raise InputError(
            f"RHETOGRAPH_PRECISION is {precision!r}, but this model on this machine has only: "
            f"{', '.join(offered)}."
        )
    return Plan(device, precision, packed, able.bfloat16, able.vnni)


def check_fit(source: str, parameters: int, plan: Plan) -> None:
    """Raise `ModelError`, with what to do, if the model is too large for the free memory."""
    # In int8, embeddings and attention stay in bfloat16. They are a quarter of the parameters.
    weights = parameters * (1.25 if plan.precision == "int8" else plan.storage.itemsize)
    needed, free = weights + min(_WORKING_BYTES, weights), _free_memory(plan.device)
    if needed > free:
        raise ModelError(
            f"hf:{source} needs about {needed / GB:.1f} GB of memory on the {plan.device.upper()}, "
            f"and {free / GB:.1f} GB is free. Close other programs, choose a smaller model "
            "such as hf:HuggingFaceTB/SmolLM2-360M-Instruct, or use a server or hosted "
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
