"""How large a model is, as far as its name tells."""

import re

_LARGEST_SMALL_MODEL = 14e9


def is_small(model: str) -> bool:
    """Whether it has up to 14 billion parameters. Of those that don't say, only `hf:` ones do."""
    size = re.search(r"(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])", model.lower())
    if size is None:
        return model.startswith("hf:")
    parameters = int(size[1] or 1) * float(size[2]) * (1e9 if size[3] == "b" else 1e6)
    return parameters <= _LARGEST_SMALL_MODEL


def is_small_embedded(model: str) -> bool:
    """Whether it is like the default model, on which our weights and thresholds were chosen."""
    return model.startswith("hf:") and is_small(model)
