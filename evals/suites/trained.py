"""The weights of a suite's fine-tuned baselines, which are trained once and then found by name."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...classifiers.encoder import weights_names
from ..datasets.items import digest
from .files import Training

Trainer = Callable[..., object]
"""`rhetograph.training.train`, which evals may not import."""


def weights_for(
    training: Training, dataset: str, changes: Mapping[str, Any], seed: int, train: Trainer
) -> str:
    """The name of the weights to score on `dataset`. `changes` go over the suite's settings."""
    sources = training.data or (dataset,)
    keywords = {"recipe": training.recipe, "seed": seed, **training.settings, **changes}
    # A file may be edited between two runs.
    contents = [
        sha256(Path(s).read_bytes()).hexdigest() if Path(s).is_file() else s for s in sources
    ]
    name = f"suite-{digest([contents, keywords])[:10]}"
    if name not in weights_names():
        train(name, *sources, **keywords)
    return name
