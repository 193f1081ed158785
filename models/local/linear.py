"""Linear layers with compact weights, for a CPU. All else in the model runs in float32."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from .files import weight_files
from .hardware import Plan

# Weights are converted in slices that stay in the processor's cache.
_SLICE_VALUES = 2**19


def product(inputs: Tensor, weight: Tensor, plan: Plan) -> Tensor:
    """`inputs @ weight.T` in float32, by the fastest way for the weight's type."""
    if weight.dtype == torch.float32:
        return functional.linear(inputs, weight)
    if plan.native_half:
        # A lone row takes a kernel that is slower than that for two.
        rows = inputs.bfloat16().repeat(2 if len(inputs) == 1 else 1, 1)
        return functional.linear(rows, weight)[: len(inputs)].float()
    if len(inputs) == 1:
        # Reading the weights is all the work here, and widening them would only add to it.
        return functional.linear(inputs.bfloat16(), weight).float()
    if 8 <= len(inputs) <= 64:
        # For so many rows, this way round takes a third less time with AVX2.
        return torch.cat([part.float() @ inputs.T for part in _slices(weight)]).T.contiguous()
    return torch.cat([functional.linear(inputs, part.float()) for part in _slices(weight)], dim=-1)


class HalfLinear(nn.Module):
    """Keeps its weight in bfloat16, mapped from the model's file."""

    def __init__(self, weight: Tensor, bias: Tensor | None, plan: Plan) -> None:
        super().__init__()
        self._weight, self._bias, self._plan = weight, bias, plan

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = product(inputs[0], self._weight, self._plan)[None]
        return outputs if self._bias is None else outputs + self._bias


class Int8Linear(nn.Module):
    """Multiplies in 8-bit integers, with oneDNN's kernel.

    Rounding to 8 bits as they stand changes many labels, because a few activations are hundreds of
    times larger than the rest. So weights and activations are first turned by the same orthogonal
    matrix, which leaves their product as it is and spreads those outliers over their neighbours
    (as in QuaRot, Ashkboos et al. 2024).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, vnni: bool, scratch: Tensor) -> None:
        super().__init__()
        # Without VNNI, pairs of products are summed in 16 bits. At 100 they so seldom saturate that
        # the error is a tenth above VNNI's. At 63, where they never do, it is half above.
        largest = 127 if vnni else 100
        values, self._scales = scratch.resize_(weight.shape), torch.empty(len(weight))
        # Takes back the shift that makes inputs unsigned. The kernel would redo it at every call.
        self._unshift = torch.empty(len(weight))
        start = 0
        for part in _slices(weight):
            rows = slice(start, start := start + len(part))
            whole, scales = _rounded(part.float(), largest)
            values[rows], self._scales[rows] = whole, scales[:, 0]
            self._unshift[rows] = -128 * whole.sum(1) * scales[:, 0]
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._weight = _onednn().qlinear_prepack(values, None)
        self._bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        values, scales = _rounded(inputs.flatten(end_dim=-2), 127)
        unsigned = values.add_(128).to(torch.uint8)
        outputs = _onednn().qlinear_pointwise(
            *(unsigned, 1.0, 0, self._weight, self._scales, self._zeros),
            *(self._unshift, 1.0, 0, torch.float32, "none", [], ""),
        )
        outputs = outputs.mul_(scales).unflatten(0, inputs.shape[:-1])
        return outputs if self._bias is None else outputs + self._bias


def compact(model: PreTrainedModel, folder: Path, plan: Plan) -> None:
    """Replace the linear layers of a bfloat16 model, and widen everything between them."""
    head = model.get_output_embeddings()
    model.get_input_embeddings().register_forward_hook(lambda _, __, outputs: outputs.float())
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data = parameter.data.float()
    linears = {n: m for n, m in model.named_modules() if isinstance(m, nn.Linear) and m is not head}
    # One buffer for all layers. One each would leave up to 2 GB of holes in the heap.
    scratch = torch.empty(0, dtype=torch.int8)
    for name, linear in linears.items():
        # Attention has an eighth of the weights, and suffers most from rounding.
        if plan.precision == "int8" and ".mlp." in name:
            layer = Int8Linear(_mapped_anew(folder, name, linear), linear.bias, plan.vnni, scratch)
        else:
            layer = HalfLinear(linear.weight.data, linear.bias, plan)
        model.set_submodule(name, layer)


def _mapped_anew(folder: Path, name: str, linear: nn.Linear) -> Tensor:
    """The weight through a map of its own. The model's map would keep it in memory once read."""
    for file in weight_files(folder):
        with safe_open(file, "pt") as stored:
            if f"{name}.weight" in set(stored.keys()):
                return stored.get_tensor(f"{name}.weight")
    return linear.weight.data


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """`rows`, turned and rounded to whole numbers up to `largest`, and the scale of each."""
    # Two small turns mix 256 values at a quarter of the cost of one large one.
    near = math.gcd(rows.shape[1], 64)
    far = math.gcd(rows.shape[1] // near, 4)
    turned = (rows.reshape(-1, near) @ _hadamard(near)).view(len(rows), far, -1)
    turned = (_hadamard(far) @ turned).view(rows.shape)
    scales = turned.abs().amax(1, keepdim=True).clamp_(min=1e-12) / largest
    return turned.div_(scales).round_(), scales


@cache
def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2))
    return matrix


def _slices(weight: Tensor) -> tuple[Tensor, ...]:
    return weight.split(max(1, _SLICE_VALUES // weight.shape[1]))


def _onednn() -> Any:
    return torch.ops.onednn
