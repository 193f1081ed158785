"""The state of an unfinished run, from which the same command carries on."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ...classifiers.encoder.keeping import writing


@dataclass
class State:
    """Where tuning stands, beside the parameters and the optimizer."""

    step: int = 0
    best_step: int = 0
    history: list[dict[str, float]] = field(default_factory=list[dict[str, float]])
    best: dict[str, Tensor] = field(default_factory=dict[str, Tensor])
    """The parameters of the best checkpoint."""
    answers: dict[str, Tensor] = field(default_factory=dict[str, Tensor])
    """Its logits for the held-out rows, by head."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    key: str
    """A hash of the rows and the settings. A checkpoint with another is of another run."""

    def save(self, state: State, parameters: dict[str, Tensor], optimizer: Any) -> None:
        groups = {"now": parameters, "best": state.best, "answers": state.answers}
        groups |= {str(at): kept for at, kept in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": torch.as_tensor(tensor).detach().cpu().contiguous()
            for group, each in groups.items()
            for name, tensor in each.items()
        }
        facts = {"step": state.step, "best_step": state.best_step, "history": state.history}
        metadata = {"format": "1", "key": self.key, "state": json.dumps(facts)}
        new = self.path.with_suffix(".new")
        try:
            with writing(self.path.parent):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    save_file(tensors, new, metadata)
                except SafetensorError as error:
                    raise OSError(str(error)) from error
                new.replace(self.path)
        finally:
            new.unlink(missing_ok=True)

    def restore(self, parameters: dict[str, Tensor], optimizer: Any) -> State | None:
        """Put this run's checkpoint in place, if there is one that can be read."""
        groups: dict[str, dict[str, Tensor]] = {"best": {}, "answers": {}}
        try:
            file: Any
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata()
                if (metadata["format"], metadata["key"]) != ("1", self.key):
                    return None
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError):
            return None
        put(groups["now"], parameters)
        moments = {int(at): kept for at, kept in groups.items() if at.isdigit()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return State(
            **json.loads(metadata["state"]), best=groups["best"], answers=groups["answers"]
        )


@torch.no_grad()
def put(values: dict[str, Tensor], parameters: dict[str, Tensor]) -> None:
    for name, parameter in parameters.items():
        parameter.copy_(values[name])
