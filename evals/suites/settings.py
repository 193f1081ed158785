"""The options that a cell of a suite runs under."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...batch.journal import read_run
from ...graphs.core.registry import scheme_named
from ...retrieval.index.syntax import load_parser
from ...schemas.errors import InputError
from ...schemas.options.base import FallacyOptions
from .files import Entry, Suite


def cell_options(suite: Suite, entry: Entry, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """`chosen` over the entry's, over the suite's. A graph that asks no model gets no model's."""
    known = scheme_named(entry.graph or "").options.model_fields
    idle = () if "model" in known else FallacyOptions.model_fields.keys() - known.keys()
    options = {**suite.options, **entry.options, **chosen}
    return {name: value for name, value in options.items() if name not in idle}


def as_begun(options: dict[str, Any], folder: Path, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """A run that began before its suite set options that are new to it goes on without them."""
    with suppress(InputError):
        begun = read_run(folder).settings["options"]
        if new := options.keys() - {*begun, *chosen, "timeout", "models", "store"}:
            # The papers' temperatures came into the suites along with those options.
            old = {name: begun[name] for name in {"temperature"} & options.keys() - chosen.keys()}
            return {name: value for name, value in options.items() if name not in new} | old
    return options


def missing_extra(options: Mapping[str, Any]) -> str | None:
    """What must be installed before a cell can run, if anything."""
    try:
        if options.get("retriever") == "syntax":
            load_parser()
    except InputError as error:
        return str(error)
    return None
