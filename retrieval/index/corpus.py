"""What an index is asked to hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .embedders import Vectors


@dataclass(frozen=True, eq=False)
class Corpus:
    """Ids in groups, each of which becomes a Chroma collection.

    `groups` gives each id the text that it stands for, so that a change shows. `vectors` gives a
    row for each id that it is asked about, and is called only for groups that must be built.
    `version` covers whatever else those rows depend on. `tags` lets ids be listed by a tag.
    """

    groups: Mapping[str, Mapping[str, str]]
    vectors: Callable[[Sequence[str]], Vectors]
    version: str = ""
    tags: Mapping[str, str] | None = None
