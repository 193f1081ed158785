"""Suites: a paper's grid of schemes and data sets, with its published figures, as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...schemas.errors import InputError, invalid, unknown
from ...schemas.home import is_name

_FOLDER = Path(__file__).parent

SUITES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Subset(_Strict):
    """A data set, perhaps narrowed to some of its fallacies, or by its columns."""

    dataset: str
    labels: tuple[str, ...] = ()
    where: dict[str, tuple[str, ...] | str] = {}


class Training(_Strict):
    """How the weights of an encoder graph are made."""

    recipe: str = "default"
    data: tuple[str, ...] = Field(default=(), description="By default, each set that is scored.")
    settings: dict[str, Any] = Field(default={}, description="Further keywords of `train`.")


class Entry(_Strict):
    """A line of the grid: a graph with its options, or the mean of earlier lines."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]+$")
    graph: str | None = None
    mean_of: tuple[str, ...] = ()
    options: dict[str, Any] = {}
    data: tuple[str, ...] = Field(default=(), description="By default, the suite's.")
    repeats: int | None = Field(default=None, ge=1)
    learn_from: str | None = Field(default=None, description="Whose train split gives patterns.")
    train: Training | None = None
    published: dict[str, dict[str, float]] = Field(default={}, description="By data, by model.")


class Suite(_Strict):
    """One paper's experiment."""

    format: Literal[1] = 1
    title: str
    measure: Literal["accuracy", "macro_f1"] | None = Field(
        default=None, description="By default, each task's main score."
    )
    repeats: int = Field(default=1, ge=1)
    options: dict[str, Any] = {}
    learning: dict[str, Any] = Field(
        default={},
        description="Options of `learn_patterns`; `dev = true` selects on dev rows.",
    )
    data: tuple[str, ...] = Field(min_length=1)
    subsets: dict[str, Subset] = {}
    pools: dict[str, dict[str, str]] = {}
    notes: tuple[str, ...] = ()
    schemes: tuple[Entry, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _lines_are_whole(self) -> Self:
        earlier: dict[str, Entry] = {}
        for at, entry in enumerate(self.schemes):
            if entry.name in earlier:
                raise ValueError(f"schemes[{at}].name: {entry.name!r} is used twice")
            if bool(entry.graph) == bool(entry.mean_of):
                raise ValueError(f"schemes[{at}]: give either graph or mean_of")
            if not all(name in earlier and earlier[name].graph for name in entry.mean_of):
                raise ValueError(f"schemes[{at}].mean_of: name earlier schemes that have a graph")
            if strays := entry.published.keys() - {*(entry.data or self.data), *self.pools}:
                raise ValueError(f"schemes[{at}].published: it isn't run on {min(strays)!r}")
            earlier[entry.name] = entry
        return self


def load_suite(source: str | Path) -> Suite:
    """The built-in suite of this name, or the one in this file."""
    if isinstance(source, str) and is_name(source):
        if source not in SUITES:
            raise unknown("suite", source, SUITES)
        source = _FOLDER / f"{source}.toml"
    path = Path(source).expanduser()
    try:
        return Suite.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise invalid(f"suite {path.name}", error) from error
    except (OSError, ValueError) as error:
        raise InputError(f"Can't read the suite {path}: {error}. Give a TOML file.") from error
