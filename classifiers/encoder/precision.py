"""Where an encoder runs, and in what numbers."""

import os
from typing import Any

import torch
from torch import Tensor, nn

from ...models.local.hardware import instructions
from ...models.local.linear import Int8Linear
from ...schemas.errors import InputError

# Below this width, converting the numbers costs what the faster products save.
_LEAST_WIDTH = 256
_LEAST_INT8_WIDTH = 1024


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


def best_precision(device: str, width: int, *, tuned: bool = False) -> str:
    """The fastest numbers that this hardware has, unless RHETOGRAPH_PRECISION names some.

    int8 has no gradients, so it is never for a model that is `tuned`.
    """
    named, able = os.environ.get("RHETOGRAPH_PRECISION"), instructions()
    if named in ("float32", "bfloat16"):
        return named
    if named and named != "int8":
        raise InputError(f"RHETOGRAPH_PRECISION is {named!r}. Use float32, bfloat16 or int8.")
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and able.bfloat16
    if (
        device == "cpu"
        and able.int8
        and not tuned
        and width >= _LEAST_INT8_WIDTH
        and (named or not native)
    ):
        return "int8"
    return "bfloat16" if native and width >= _LEAST_WIDTH else "float32"


def computing(device: str, precision: str) -> Any:
    """The context of a forward pass. Sums between layers and their norms stay in float32."""
    return torch.autocast(device, torch.bfloat16, enabled=precision == "bfloat16")


def widen(model: Any) -> None:
    """Make float32 of all but the bulk: the table of tokens, and the linear layers' weights."""
    table = model.get_input_embeddings()
    table.register_forward_hook(lambda _module, _inputs, outputs: outputs.float())
    for module in model.modules():
        if module is not table and not isinstance(module, nn.Linear):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()


def convert_linears(model: nn.Module, precision: str, *, packed: bool) -> None:
    """Give the linear layers their numbers once, which `computing` would do for every batch.

    `packed` ones are laid out for the processor's kernels. They are faster, and have no gradients.
    """
    scratch, able = torch.empty(0, dtype=torch.int8), instructions()
    for name, module in list(model.named_modules()):
        if not isinstance(module, nn.Linear):
            continue
        if packed and precision == "int8":
            bias = None if module.bias is None else module.bias.data.float()  # pyright: ignore[reportUnnecessaryComparison]
            model.set_submodule(name, Int8Linear(module.weight.data, bias, able.vnni, scratch))
        elif packed and precision == "bfloat16" and able.bfloat16:
            model.set_submodule(name, _PackedLinear(module))
        else:
            module.to(torch.bfloat16 if precision == "bfloat16" else torch.float32)


class _PackedLinear(nn.Module):
    """oneDNN's bfloat16 product, without reordering the weights at every call."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._onednn: Any = torch.ops.mkldnn
        self._weight = self._onednn._reorder_linear_weight(linear.weight.data.bfloat16(), 1024)
        self._bias = None if linear.bias is None else linear.bias.data.bfloat16()

    def forward(self, inputs: Tensor) -> Tensor:
        return self._onednn._linear_pointwise(
            inputs.bfloat16(), self._weight, self._bias, "none", [], ""
        )
