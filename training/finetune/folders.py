"""Where training keeps what it can make again."""

import shutil
from pathlib import Path

from ...schemas.home import cache_folder


def states_folder() -> Path:
    return cache_folder("encoder") / "states"


def checkpoint_file(name: str) -> Path:
    return cache_folder("encoder") / "checkpoints" / f"{name}.safetensors"


def cache_bytes() -> int:
    """The size of the cached layers and of unfinished runs' checkpoints."""
    return sum(path.stat().st_size for path in cache_folder("encoder").glob("*/*"))


def clear_cache() -> None:
    """Delete them. Finished weights don't need them."""
    shutil.rmtree(cache_folder("encoder"), ignore_errors=True)
