"""The six persuasion strategies and their 23 techniques."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Technique(BaseModel):
    """One way of persuading that can be pointed to in a text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    name: str
    definition: str


class Strategy(BaseModel):
    """A family of techniques."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    name: str
    definition: str
    techniques: tuple[Technique, ...]


_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

STRATEGIES = tuple(Strategy.model_validate(strategy) for strategy in _TABLE["strategies"])
