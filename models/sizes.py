"""How large a model is, by its files if they are here, and else by its name."""

import json
import math
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .local.files import local_weights

_LARGEST_SMALL_MODEL = 15e9
# In millions, one or two digits are a context window, as in "-1m".
_SIZE = re.compile(r"(?<![a-z\d.])(?:(\d+)x|e)?(?:(\d+(?:[._]\d)?\d?)b|(\d{3})m)(?![a-z\d])")
_SMALL_UNSIZED = re.compile(r"phi-?[34]|smollm|tinyllama|mistral-nemo")
_LARGE_UNSIZED = re.compile(r"deepseek-[vr]\d|kimi-k|glm-[45]\.|minimax|large|command-[ar]|moe")


def is_small(model: str) -> bool:
    """Whether it has up to about 14 billion parameters. An `hf:` one that doesn't say has."""
    if model.startswith("hf:") and (counted := _counted(model.removeprefix("hf:"))):
        return counted <= _LARGEST_SMALL_MODEL
    name = model.lower().rstrip("/").rpartition("/")[2]
    if size := _SIZE.search(name):
        each = float(size[2].replace("_", ".")) * 1e9 if size[2] else int(size[3]) * 1e6
        return int(size[1] or 1) * each <= _LARGEST_SMALL_MODEL
    likely = model.startswith("hf:") or bool(_SMALL_UNSIZED.search(name))
    return likely and not _LARGE_UNSIZED.search(name)


def is_small_embedded(model: str) -> bool:
    """Whether it is like the default model, on which our weights and thresholds were chosen."""
    return model.startswith("hf:") and is_small(model)


def _counted(source: str) -> int:
    """0 for a model that isn't on this machine."""
    with suppress(OSError, ValueError, LookupError):
        return sum(map(_parameters, local_weights(source)))
    return 0


@lru_cache(maxsize=256)
def _parameters(path: Path) -> int:
    with path.open("rb") as file:
        header = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), 10**8)))
    return sum(math.prod(each["shape"]) for each in header.values() if "shape" in each)
