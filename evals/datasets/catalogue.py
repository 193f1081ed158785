"""The benchmarks that have a name, and where their files are."""

import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...schemas.errors import unknown
from ...schemas.home import cache_folder
from . import claims, disinformation, fallacies, persuasion, prose, stance
from .items import Item, Task

_LOADERS = {
    "fallacy": fallacies,
    "stance": stance,
    "persuasion": persuasion,
    "disinformation": disinformation,
    "claims": claims,
    "verify": claims,
}


class Source(BaseModel):
    """A benchmark: who made it, on what terms, and how it is judged."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    task: Task
    credit: str
    licence: str = "none stated"
    splits: tuple[str, ...]
    rows: dict[str, int] = {}
    bring: str | None = None
    """For a set that can't be redistributed: what the user's path must lead to."""
    files_of: str | None = None
    """For another cut of a set's files: that set's name."""
    taxonomy: str | None = None
    options: dict[str, Any] = {}
    groups: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def loader(self) -> Callable[[Path, str], Iterator[Item]]:
        """The function of this set's name in its task's module, or among the prose."""
        return getattr(_LOADERS[self.task], self.name, None) or getattr(prose, self.name)

    @property
    def folder_name(self) -> str:
        """The name of the folder that holds its files."""
        return self.files_of or self.name

    @property
    def download_folder(self) -> Path:
        """Where `fetch` puts the files."""
        return cache_folder("datasets") / self.folder_name

    def find(self) -> Path | None:
        """The folder with its files: under `RHETOGRAPH_DATA`, else a finished download."""
        local = os.environ.get("RHETOGRAPH_DATA")
        folders = [Path(local).expanduser() / self.folder_name] if local else []
        return next((f for f in (*folders, self.download_folder) if f.is_dir()), None)


_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

SOURCES = {
    name: Source.model_validate({"name": name, "splits": list(entry.get("rows", ())), **entry})
    for name, entry in _TABLE.items()
}


def source_named(name: str) -> Source:
    """The benchmark with this name."""
    if name not in SOURCES:
        raise unknown("data set", name, SOURCES)
    return SOURCES[name]
