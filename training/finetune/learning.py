"""One run of a recipe over prepared rows. This is where torch is first needed."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from ...classifiers.encoder.manifest import Base, Layout
from ...classifiers.encoder.network import Network
from ...classifiers.encoder.windows import Windows
from ...classifiers.encoder.writing import Writer
from .adapting import HeadsLearner
from .checkpoints import Checkpoint, State
from .examples import examples_of
from .fitting import calibrated
from .frozen import Frozen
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
    method = _by_writing if job.recipe.method == "written" else _with_heads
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


def _with_heads(job: Job, progress: Progress) -> Learned:
    recipe, layout, heads = job.recipe, job.layout, job.prepared.heads
    progress.stage("cutting the texts into tokens")
    cut = Windows(job.folder, layout)
    train, held = (
        examples_of([row for row in job.prepared.rows if row.held_out == side], heads, cut)
        for side in (False, True)
    )
    progress.stage(f"loading {recipe.base}")
    network = Network(job.folder, layout)
    if recipe.method == "adapter":
        network.freeze()
    # Every pooled layer must come out of the part that is run, or be the cached one.
    layer = max(0, layout.layers - max(recipe.tuned_layers or 0, layout.pooled_layers - 1, 1))
    with closing(Frozen(network, job.base, layer)) as frozen:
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
        logits, rows = state.answers[head.name], held.rows[head.name]
        temperatures[head.name] = calibrated(head, logits, held.targets[head.name])[0]
        logits = logits[list(rows)].double() / temperatures[head.name]
        probabilities = logits.sigmoid() if head.multi_label else logits.softmax(1)
        held_out[head.name] = (probabilities.numpy(), list(rows.values()))
    tensors = save(learner.tensors(temperatures))
    return Learned(
        tensors, held_out, epochs, state, resumed, network.device, network.precision, warnings
    )
