"""Matrix products with bfloat16 weights on a CPU. All else in the model runs in float32."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from .files import weight_files

# Widened in slices that stay in the processor's cache.
_SLICE_ROWS = 512
# With no more rows than this, reading the weights is all the work, and widening only adds to it.
_FEW_ROWS = 1


def product(inputs: Tensor, weight: Tensor, products: torch.dtype) -> Tensor:
    """`inputs @ weight.T` in float32, computed in the type `products`."""
    if weight.dtype == products:
        rows = inputs.to(products)
        # A lone bfloat16 row takes a kernel that is several times slower than that for two.
        if products == torch.bfloat16 and len(rows) == 1:
            return functional.linear(rows.repeat(2, 1), weight)[:1].float()
        return functional.linear(rows, weight).float()
    if len(inputs) <= _FEW_ROWS:
        return functional.linear(inputs.to(weight.dtype), weight).float()
    slices = weight.split(_SLICE_ROWS)
    return torch.cat([functional.linear(inputs, part.float()) for part in slices], dim=-1)


class HalfLinear(nn.Module):
    """A linear layer that keeps its weight in bfloat16, between float32 activations."""

    def __init__(self, weight: Tensor, bias: Tensor | None, products: torch.dtype) -> None:
        super().__init__()
        self._bias, self._products = None if bias is None else bias.float(), products
        self._packed = _can_pack(products)
        self._weight = (
            torch.ops.mkldnn._reorder_linear_weight(weight, 64) if self._packed else weight
        )

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if self._packed:
            half = rows.bfloat16().repeat(2 if len(rows) == 1 else 1, 1)
            outputs = torch.ops.mkldnn._linear_pointwise(half, self._weight, None, "none", [], "")
            outputs = outputs[: len(rows)].float()
        else:
            outputs = product(rows, self._weight, self._products)
        outputs = outputs if self._bias is None else outputs + self._bias
        return outputs.unflatten(0, inputs.shape[:-1])


def widen_activations(model: PreTrainedModel, folder: Path, products: torch.dtype) -> None:
    """Make a bfloat16 model compute in float32 wherever that costs little."""
    embeddings, head = model.get_input_embeddings(), model.get_output_embeddings()
    embeddings.register_forward_hook(lambda _module, _inputs, outputs: outputs.float())
    linears = {n: m for n, m in model.named_modules() if isinstance(m, nn.Linear) and m is not head}
    if _can_pack(products):
        # The weights are mapped from their files. Packing from the map would hold both copies.
        for file in weight_files(folder):
            with safe_open(file, "pt", backend="pread") as stored:
                for name in [n for n in linears if f"{n}.weight" in set(stored.keys())]:
                    weight = stored.get_tensor(f"{name}.weight").bfloat16()
                    model.set_submodule(name, HalfLinear(weight, linears.pop(name).bias, products))
    for name, linear in linears.items():
        model.set_submodule(name, HalfLinear(linear.weight.data, linear.bias, products))
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data = parameter.data.float()


def _can_pack(products: torch.dtype) -> bool:
    """Whether oneDNN can lay a weight out once, instead of at every product."""
    import os

    return (
        not os.environ.get("NOPACK")
        and products == torch.bfloat16
        and torch.backends.mkldnn.is_available()
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
        and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )
