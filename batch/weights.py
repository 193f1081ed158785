"""The trained weights that a job reads with, and which of its rows they have seen."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..classifiers.encoder import Weights, find_weights
from ..graphs.core.scheme import Scheme
from ..schemas.home import is_name
from ..schemas.options.base import Options


def checked_options(scheme: Scheme, given: Mapping[str, Any]) -> Options:
    """The options among these keywords of `build`."""
    options = {k: v for k, v in given.items() if k != "weights" or not _folder(v)}
    return scheme.options.model_validate(options)


def weights_of(options: Options, given: Mapping[str, Any]) -> Weights | None:
    """None for a graph that reads with no weights."""
    chosen = _folder(given.get("weights")) or getattr(options, "weights", None)
    return find_weights(chosen) if isinstance(chosen, str | Path) else None


def trained_on_warning(weights: Weights, texts: Iterable[object]) -> list[str]:
    """What to say of these rows, if the weights were trained on any."""
    marks = [isinstance(text, str) and weights.was_trained_on(text) for text in texts]
    warning = (
        f"The weights {weights.name!r} were trained on the text of {sum(marks):,} of these "
        f"{len(marks):,} rows. They do better on those than on new text."
    )
    return [warning] * any(marks)


def _folder(value: object) -> Path | None:
    is_path = isinstance(value, str) and value and not is_name(value)
    return Path(str(value)) if is_path or isinstance(value, os.PathLike) else None
