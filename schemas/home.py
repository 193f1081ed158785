"""Where Rhetograph keeps things."""

import os
import re
from pathlib import Path

import platformdirs


def data_folder(kind: str) -> Path:
    """The folder for things that a user would miss: stores, taxonomies, runs, chat threads."""
    home = os.environ.get("RHETOGRAPH_HOME")
    return (Path(home).expanduser() if home else platformdirs.user_data_path("rhetograph")) / kind


def cache_folder(kind: str) -> Path:
    """The folder for things that can be made again."""
    if os.environ.get("RHETOGRAPH_HOME"):
        return data_folder("cache") / kind
    return platformdirs.user_cache_path("rhetograph") / kind


def is_name(value: str) -> bool:
    """Whether `value` is a plain name, which can't lead out of the folder it is looked up in."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", value) is not None
