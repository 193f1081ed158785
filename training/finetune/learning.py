"""One run of a recipe over prepared rows. This is where torch is first needed."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from ...classifiers.encoder.heads import folded
from ...classifiers.encoder.manifest import Base, Head, Layout
from ...classifiers.encoder.network import Network
from ...classifiers.encoder.windows import Windows
from ...classifiers.encoder.writing import Writer
from .adapting import HeadsLearner
from .checkpoints import Checkpoint, State
from .examples import Examples, examples_of
from .fitting import calibrated
from .frozen import Frozen
from .kernel import fit_kernel
from .preparing import Prepared
from .progress import Progress
from .recipes import Recipe
from .rows import Row
from .tuning import tune, tuning_work
from .writing import WritingLearner

# With no epochs given: as many as read about this many tokens, from one to four.
_TOKENS = 400_000
_MOST_EPOCHS = 4


@dataclass(frozen=True)
class Job:
    prepared: Prepared
    recipe: Recipe
    base: Base
    folder: Path
    layout: Layout
    seed: int
    checkpoint: Checkpoint


@dataclass(frozen=True)
class Learned:
    tensors: bytes
    held_out: dict[str, tuple[np.ndarray, list[Row]]]
    """By head: the probabilities of the held-out rows, and those rows."""
    epochs: int
    state: State
    resumed: int
    device: str
    precision: str
    warnings: list[str]


def learn(job: Job) -> Learned:
    """Train, leaving the caller's random numbers as they were."""
    method = {"written": _by_writing, "kernel": _with_kernel}.get(job.recipe.method, _with_heads)
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(job.seed)
        return method(job, Progress())


def _by_writing(job: Job, progress: Progress) -> Learned:
    progress.stage(f"loading {job.recipe.base}")
    writer = Writer(job.folder, job.layout)
    learner = WritingLearner(writer, job.recipe, job.prepared, job.seed)
    state, resumed = tune(learner, job.recipe, job.seed, job.checkpoint, progress)
    held_out = {name: (each.numpy(), learner.held) for name, each in state.answers.items()}
    tensors, epochs = save(learner.tensors()), job.recipe.epochs or 0
    return Learned(tensors, held_out, epochs, state, resumed, writer.device, writer.precision, [])


def _with_kernel(job: Job, progress: Progress) -> Learned:
    train, held = _examples(job, progress)
    frozen = _frozen(job, progress)
    frozen.keeps_states = False
    heads, network = job.prepared.heads, frozen.network
    with closing(frozen):
        windows = [*train.windows, *held.windows]
        warnings = frozen.plan([window for each in windows for window in each], progress)
        vectors = folded(frozen.features(windows, progress), network.model.config.hidden_size)
    progress.stage("fitting the heads")
    sides = (vectors[: len(train)], train.targets), (vectors[len(train) :], held.targets)
    tensors, answers = fit_kernel(heads, *sides, job.recipe.ridge)
    held_out = {head.name: _answered(head, answers[head.name], held) for head in heads}
    saved = save({name: tensor.contiguous() for name, tensor in tensors.items()})
    return Learned(saved, held_out, 0, State(), 0, network.device, network.precision, warnings)


def _with_heads(job: Job, progress: Progress) -> Learned:
    recipe, heads = job.recipe, job.prepared.heads
    (train, held), frozen = _examples(job, progress), _frozen(job, progress)
    network = frozen.network
    with closing(frozen):
        learner = HeadsLearner(frozen, recipe, heads, train, held)
        usual = min(max(round(_TOKENS / sum(learner.lengths)), 1), _MOST_EPOCHS)
        epochs = (recipe.epochs or usual) if recipe.tuned_layers else 0
        progress.left = tuning_work(learner, epochs) if epochs else 0
        windows = [window for each in (*train.windows, *held.windows) for window in each]
        warnings = frozen.plan(windows, progress)
        learner.start(progress)
        recipe = recipe.model_copy(update={"epochs": epochs})
        state, resumed = tune(learner, recipe, job.seed, job.checkpoint, progress)
    temperatures: dict[str, float] = {}
    held_out: dict[str, tuple[np.ndarray, list[Row]]] = {}
    for head in heads:
        logits = state.answers[head.name]
        temperatures[head.name] = calibrated(head, logits, held.targets[head.name])[0]
        held_out[head.name] = _answered(head, logits / temperatures[head.name], held)
    tensors = save(learner.tensors(temperatures))
    return Learned(
        tensors, held_out, epochs, state, resumed, network.device, network.precision, warnings
    )


def _examples(job: Job, progress: Progress) -> list[Examples]:
    """Those to train on, and the held-out ones."""
    progress.stage("cutting the texts into tokens")
    cut, rows, heads = Windows(job.folder, job.layout), job.prepared.rows, job.prepared.heads
    return [examples_of([r for r in rows if r.held_out == x], heads, cut) for x in (False, True)]


def _frozen(job: Job, progress: Progress) -> Frozen:
    recipe, layout = job.recipe, job.layout
    progress.stage(f"loading {recipe.base}")
    network = Network(job.folder, layout, tuned=recipe.method != "kernel")
    if recipe.method == "whole":
        network.thaw()
    else:
        network.freeze()
    # Every pooled layer must come out of the part that is run, or be the cached one.
    layer = max(0, layout.layers - max(recipe.tuned_layers or 0, layout.pooled_layers - 1, 1))
    return Frozen(network, job.base, layer)


def _answered(head: Head, logits: torch.Tensor, held: Examples) -> tuple[np.ndarray, list[Row]]:
    rows = held.rows[head.name]
    logits = logits[list(rows)].double()
    probabilities = logits.sigmoid() if head.multi_label else logits.softmax(1)
    return probabilities.numpy(), list(rows.values())
