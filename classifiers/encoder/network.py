"""A base model cut to the layers that are used, which can start from the states of any layer."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...schemas.errors import InputError, ModelError
from .deberta import narrow_distances
from .manifest import Layout
from .precision import best_device, best_precision, computing, convert_linears, widen
from .windows import Window


class Network:
    """Turns windows into features. One thread uses it at a time.

    Call `freeze` or `thaw` before the first pass: until then its weights are as in their file.
    """

    def __init__(self, folder: Path, layout: Layout, *, tuned: bool = False) -> None:
        self.layout, self._tuned = layout, tuned
        self.device = best_device()
        own_classifier = layout.pooling == "classifier"
        kind = "AutoModelForSequenceClassification" if own_classifier else "AutoModel"
        self.model = load_model(folder, kind, layout.layers, "auto").to(self.device)
        self.precision = best_precision(self.device, self.model.config.hidden_size, tuned=tuned)
        widen(self.model)
        narrow_distances(self.model)
        modules: dict[str, Any] = dict(self.model.named_modules())
        stacks = (n for n, m in modules.items() if isinstance(m, nn.ModuleList))
        stack = next((n for n in stacks if len(modules[n]) == layout.layers), None)
        if stack is None:
            raise InputError(f"This base isn't a stack of layers like BERT's. {TRY_ANOTHER}")
        self.stack: str = stack
        self.layers: Any = modules[stack]
        self.classifier: Any = None
        """The base's last linear layer, taken out so that the model returns what it read."""
        if own_classifier:
            last = [name for name, module in modules.items() if isinstance(module, nn.Linear)][-1]
            self.classifier = modules[last].float()
            self.model.set_submodule(last, nn.Identity())

    def adapt(self, tensors: Mapping[str, Tensor]) -> None:
        """Merge LoRA's factors into their layers, and put fully tuned tensors in place."""
        parameters = dict(self.model.named_parameters())
        for key, tensor in tensors.items():
            kind, _, name = key.partition(":")
            if kind == "tuned":
                parameters[name].data = tensor.to(self.device, torch.float32)
            elif kind == "lora_b":
                change = tensor.float() @ tensors[f"lora_a:{name}"].float()
                weight = parameters[f"{name}.weight"]
                weight.data = weight.data.float() + change.to(self.device)

    def freeze(self) -> None:
        """Say that the base's own weights will change no more, so that they can be made faster."""
        convert_linears(
            self.layers, self.precision, packed=self.device == "cpu" and not self._tuned
        )
        convert_linears(self.model, self.precision, packed=False)

    def thaw(self) -> None:
        """Open every weight to training."""
        self.model.float().requires_grad_(True)

    def states(self, windows: Sequence[Window], layer: int) -> Tensor:
        """Every token's state after this many layers."""
        return self._run(windows, 0, layer, None)[0][-1]

    def features(
        self, windows: Sequence[Window], start: int = 0, states: Sequence[Tensor] | None = None
    ) -> list[Tensor]:
        """For each window, the vectors whose mean the heads read: one a judged token, or just one.

        With `states`, which are those after `start` layers, only the layers above are run.
        """
        given = None if states is None else pad_sequence(list(states), batch_first=True)
        outputs, result = self._run(windows, start, self.layout.layers, given)
        if self.layout.pooling == "classifier":
            return list(result.logits[:, None].float())
        joined = torch.cat(outputs[-self.layout.pooled_layers :], dim=-1).float()
        return [row[window.judged] for row, window in zip(joined, windows, strict=True)]

    def _run(
        self, windows: Sequence[Window], start: int, stop: int, states: Tensor | None
    ) -> tuple[list[Tensor], Any]:
        config = self.model.config
        inputs = {
            "input_ids": padded([w.ids for w in windows], config.pad_token_id or 0, self.device),
            "attention_mask": padded([[1] * len(w.ids) for w in windows], 0, self.device),
        }
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded([w.types for w in windows], 0, self.device)
        layers = self.layers[start:stop]
        outputs = [] if states is None else [states.to(self.device, torch.float32)]

        def keep(_module: Any, _inputs: Any, output: Any) -> None:
            outputs.append(output if isinstance(output, Tensor) else output[0])

        def substitute(_module: Any, arguments: Any) -> Any:
            return (outputs[0], *arguments[1:])

        # The model's own forward pass still makes the masks and positions, whatever its family.
        with ExitStack() as undo, computing(self.device, self.precision):
            self.model.set_submodule(self.stack, layers)
            undo.callback(self.model.set_submodule, self.stack, self.layers)
            for layer in layers:
                undo.enter_context(layer.register_forward_hook(keep))
            if states is not None:
                undo.enter_context(layers[0].register_forward_pre_hook(substitute))
            return outputs, self.model(**inputs)


def padded(rows: list[list[int]], filler: int, device: str) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([r + [filler] * (width - len(r)) for r in rows], device=device)


TRY_ANOTHER = "Choose an encoder such as FacebookAI/roberta-base."


def load_model(folder: Path, kind: str, layers: int | None = None, dtype: str = "float32") -> Any:
    """A frozen model of this transformers class. Layers above `layers` are never read."""
    import transformers

    try:
        with _quietly():
            config: Any = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if layers is not None:
                if getattr(config, "layer_types", None):
                    config.layer_types = config.layer_types[:layers]
                config.num_hidden_layers = layers
            model, report = getattr(transformers, kind).from_pretrained(
                folder,
                config=config,
                dtype=dtype,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
    except Exception as error:
        detail = " ".join(str(error).split())[:200]
        raise ModelError(
            f"The base model in {folder} can't be loaded: {detail}. If its files are damaged, "
            "delete that folder and they will be downloaded again."
        ) from error
    # transformers fills what a file lacks with random numbers.
    if lacking := [k for k in report["missing_keys"] if "layer" in k or "embeddings" in k]:
        raise ModelError(f"The base model in {folder} lacks {min(lacking)}. {TRY_ANOTHER}")
    return model.eval().requires_grad_(False)


@contextmanager
def _quietly() -> Generator[None]:
    """transformers would list every layer that is left out on purpose."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
