"""The catalogue: every graph, by name."""

from collections.abc import Mapping
from types import MappingProxyType

from ...schemas.errors import unknown
from .. import assistant, check, disinformation, fallacy, fused, patterns, persuasion, stance
from .scheme import Scheme

_SCHEMES = (
    *fallacy.SCHEMES,
    *stance.SCHEMES,
    *patterns.SCHEMES,
    *fused.SCHEMES,
    *persuasion.SCHEMES,
    *disinformation.SCHEMES,
    *check.SCHEMES,
    *assistant.SCHEMES,
)

catalogue: Mapping[str, Scheme] = MappingProxyType({scheme.name: scheme for scheme in _SCHEMES})


def scheme_named(name: str) -> Scheme:
    if name not in catalogue:
        raise unknown("graph", name, catalogue)
    return catalogue[name]
