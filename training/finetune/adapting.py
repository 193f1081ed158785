"""An encoder with linear heads, as something to train."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ...classifiers.encoder import Head
from ...classifiers.encoder.windows import Window, by_length
from .dropout import quicken_dropout
from .examples import Examples, losses
from .fitting import calibrated, fit_head
from .frozen import Frozen, pooled
from .progress import Progress
from .recipes import Recipe, entailment_rows

# One step learns from this many of a long text's windows, drawn anew each time.
_WINDOWS_A_STEP = 2
_TOKENS_A_PASS = 1536
_MOST_FITTED = 20_000


class HeadsLearner:
    """The top layers and the heads, over the cached states of the layers below."""

    def __init__(
        self, frozen: Frozen, recipe: Recipe, heads: Sequence[Head], train: Examples, held: Examples
    ) -> None:
        self._frozen, self._network, self._recipe = frozen, frozen.network, recipe
        self._heads, self._train, self._held = heads, train, held
        running = self._network.layout.layers - frozen.layer
        self.lengths = [
            sum(len(w.ids) for w in each) * min(len(each), _WINDOWS_A_STEP) // len(each)
            for each in train.windows
        ]
        self.step_cost = running * (2.6 if recipe.method == "adapter" else 3.6)
        self.look_cost = float(held.tokens * running)
        self.parameters: dict[str, Tensor] = {}
        self._centre, self._spread = torch.zeros(()), torch.ones(())
        self._first: dict[str, Tensor] | None = None
        self._loose: dict[str, tuple[Tensor, Tensor]] = {}

    def start(self, progress: Progress) -> None:
        """Make the heads, and open the layers that are tuned."""
        model, device = self._network.model, self._network.device
        if self._recipe.method == "whole":
            width = self._network.classifier.in_features
            heads = {
                h.name: (torch.randn(len(h.labels), width) * 0.02, torch.zeros(len(h.labels)))
                for h in self._heads
            }
        else:
            heads = self._fitted_heads(progress)
            self._add_adapters()
        if device == "cpu":
            quicken_dropout(model)
        self._centre, self._spread = self._centre.to(device), self._spread.to(device)
        self.parameters = {n: p for n, p in model.named_parameters() if p.requires_grad}
        for name, (weight, bias) in heads.items():
            self.parameters[f"weight:{name}"] = nn.Parameter(weight.to(device))
            self.parameters[f"bias:{name}"] = nn.Parameter(bias.to(device))

    def optimizer(self) -> Any:
        recipe = self._recipe
        groups = [
            {
                "params": [p],
                "lr": recipe.head_rate if ":" in name and recipe.head_rate else recipe.rate,
                "weight_decay": recipe.weight_decay if p.ndim > 1 else 0.0,
            }
            for name, p in self.parameters.items()
        ]
        return torch.optim.AdamW(groups, fused=True)

    def first_answers(self) -> dict[str, Tensor] | None:
        return self._first

    @torch.no_grad()
    def begin(self) -> None:
        """Go back to looser heads: the best ones leave the layers nothing to learn."""
        for name, (weight, bias) in self._loose.items():
            self.parameters[f"weight:{name}"].copy_(weight)
            self.parameters[f"bias:{name}"].copy_(bias)

    def backward(self, batch: list[int]) -> float:
        self._network.model.train()
        drawn = [_drawn(self._train.windows[at]) for at in batch]
        total = 0.0
        for group in by_length([sum(len(w.ids) for w in each) for each in drawn], _TOKENS_A_PASS):
            logits = self._logits(self._features([drawn[at] for at in group]))
            chosen = [batch[at] for at in group]
            each = (
                losses(h, logits[h.name], self._train.targets[h.name].at(chosen))
                for h in self._heads
            )
            loss = torch.stack(list(each)).sum() / self._recipe.batch
            loss.backward()
            total += loss.item()
        return total

    @torch.no_grad()
    def answers(self) -> dict[str, Tensor]:
        self._network.model.eval()
        logits = self._logits(self._features(self._held.windows))
        return {name: each.cpu() for name, each in logits.items()}

    def loss(self, answers: dict[str, Tensor]) -> float:
        found = [calibrated(h, answers[h.name], self._held.targets[h.name])[1] for h in self._heads]
        return sum(found) / len(found)

    @torch.no_grad()
    def tensors(self, temperatures: dict[str, float]) -> dict[str, Tensor]:
        """What is saved. Standardising and calibrating are folded into the heads."""
        saved: dict[str, Tensor] = {}
        for name, tensor in self.parameters.items():
            module, lora, factor = name.partition(".lora_")
            if lora and self.parameters[f"{module}.lora_B.default.weight"].any():
                saved[f"lora_{factor[0].lower()}:{module}"] = tensor.half()
            elif not lora and ":" not in name:
                saved[f"tuned:{name}"] = tensor
        for name, temperature in temperatures.items():
            weight = (self.parameters[f"weight:{name}"] / self._spread / temperature).half()
            shift = (weight.float() * self._centre).sum(1)
            saved[f"weight:{name}"] = weight
            saved[f"bias:{name}"] = self.parameters[f"bias:{name}"] / temperature - shift
        return {name: tensor.detach().cpu().contiguous() for name, tensor in saved.items()}

    def _fitted_heads(self, progress: Progress) -> dict[str, tuple[Tensor, Tensor]]:
        # Where layers are tuned afterwards, a sample is start enough.
        most = _MOST_FITTED if self._recipe.tuned_layers else len(self._train)
        chosen = sorted(torch.randperm(len(self._train))[:most].tolist())
        windows = [*(self._train.windows[at] for at in chosen), *self._held.windows]
        features = self._frozen.features(windows, progress)
        progress.stage("fitting the heads")
        train, held = features[: len(chosen)], features[len(chosen) :]
        self._centre, spread = train.mean(0), train.std(0)
        self._spread = spread.clamp(min=max(0.1 * float(spread.median()), 1e-3))
        features.sub_(self._centre).div_(self._spread)
        fits = {
            head.name: fit_head(
                head,
                self._prior(head, features.shape[1]),
                (train, self._train.targets[head.name].at(chosen)),
                (held, self._held.targets[head.name]),
            )
            for head in self._heads
        }
        heads = {name: each[-1] for name, each in fits.items()}
        self._loose = {name: each[-3:][0] for name, each in fits.items()}
        self._first = {name: held @ weight.T + bias for name, (weight, bias) in heads.items()}
        return heads

    def _prior(self, head: Head, width: int) -> tuple[Tensor, Tensor]:
        """An entailment model's own head, which knows much about stance already, or else zeros."""
        own = self._network.classifier
        rows = entailment_rows(self._network.model.config)
        if own is None or rows is None:
            return torch.zeros(len(head.labels), width), torch.zeros(len(head.labels))
        weight, bias = (t.cpu()[[rows[x] for x in head.labels]] for t in (own.weight, own.bias))
        return weight * self._spread, bias + weight @ self._centre

    def _add_adapters(self) -> None:
        network, tuned = self._network, self._recipe.tuned_layers or 0
        if not tuned:
            return
        from peft import LoraConfig, inject_adapter_in_model

        names = [
            f"{network.stack}.{at}.{name}"
            for at in range(network.layout.layers - tuned, network.layout.layers)
            for name, module in network.layers[at].named_modules()
            if isinstance(module, nn.Linear)
        ]
        # With alpha equal to the rank, merging is adding the product of the two factors.
        rank = self._recipe.rank
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=rank, target_modules=names), network.model
        )
        for name in names:
            adapted = network.model.get_submodule(name)
            # Small steps would be lost in bfloat16, and autocast already converts the inputs.
            adapted.lora_A.float()
            adapted.lora_B.float()
            adapted.cast_input_dtype_enabled = False

    def _features(self, examples: Sequence[Sequence[Window]]) -> Tensor:
        windows = [window for each in examples for window in each]
        means: dict[int, Tensor] = {}
        for batch in by_length([len(window.ids) for window in windows]):
            chosen = [windows[at] for at in batch]
            found = self._network.features(chosen, self._frozen.layer, self._frozen.states(chosen))
            means |= {at: vectors.mean(0) for at, vectors in zip(batch, found, strict=True)}
        ordered = (means[at] for at in range(len(windows)))
        return torch.stack([pooled(each, [next(ordered) for _ in each]) for each in examples])

    def _logits(self, features: Tensor) -> dict[str, Tensor]:
        standard, p = (features - self._centre) / self._spread, self.parameters
        return {
            h.name: standard @ p[f"weight:{h.name}"].T + p[f"bias:{h.name}"] for h in self._heads
        }


def _drawn(windows: list[Window]) -> list[Window]:
    if len(windows) <= _WINDOWS_A_STEP:
        return windows
    return [windows[at] for at in torch.randperm(len(windows))[:_WINDOWS_A_STEP].tolist()]
