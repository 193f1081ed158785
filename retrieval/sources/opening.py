"""From the names in `evidence`, and the retrievers given to `build`, to sources."""

import os
from collections.abc import Collection, Sequence
from typing import Any

from ...schemas.errors import InputError
from ...schemas.evidence import ONLINE_SOURCES
from ..evidence import Source
from ..library.library import Library
from .google_factcheck import GoogleFactCheck
from .retrievers import Retriever
from .searxng import SearXNG
from .wikipedia import Wikipedia

_ONLINE: dict[str, Source] = {s.name: s for s in (Wikipedia(), SearXNG(), GoogleFactCheck())}


def open_sources(evidence: Sequence[str], retrievers: Sequence[Any] = ()) -> list[Source]:
    """Raises `InputError` for a library that isn't there. Nothing is searched or loaded."""
    sources: list[Source] = []
    for name in evidence:
        if name not in _ONLINE:
            Library(name).check_exists()
        sources.append(_ONLINE.get(name) or Library(name))
    for each in retrievers:
        name = getattr(each, "name", None) or type(each).__name__
        taken = any(source.name == name for source in sources)
        sources.append(Retriever(f"{name} #{len(sources) + 1}" if taken else name, each))
    return sources


def check_served(evidence: Collection[str]) -> None:
    """Raise `InputError` unless a server's caller may have claims sent to these sources."""
    listed = [each.strip() for each in os.environ.get("RHETOGRAPH_ALLOWED_SOURCES", "").split(",")]
    for name in evidence:
        if name in ONLINE_SOURCES and name not in listed:
            raise InputError(
                f"The source {name!r} is not allowed on this server. Its operator can add it to "
                "RHETOGRAPH_ALLOWED_SOURCES."
            )
