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
    legitimate_when: str


class Strategy(BaseModel):
    """A family of techniques."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    name: str
    definition: str
    techniques: tuple[Technique, ...]


_FILE = Path(__file__).parent / "data" / "persuasion.toml"
_TABLE = tomllib.loads(_FILE.read_text(encoding="utf-8"))

STRATEGIES = tuple(Strategy.model_validate(strategy) for strategy in _TABLE["strategies"])
