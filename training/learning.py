"""Learning patterns, definitions and guidelines from a store's examples."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..evals.datasets import load_dataset
from ..evals.datasets.catalogue import SOURCES
from ..retrieval import Definition, ExampleStore, Guideline, Pattern
from ..retrieval.store.example_store import open_store
from ..retrieval.store.records import Lesson, Record
from ..schemas.errors import InputError
from ..schemas.state.base import Json

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_KINDS = {"patterns": Pattern, "definitions": Definition, "guidelines": Guideline}
_QUIET_SECONDS = 10


def learn(
    store: str | Path | ExampleStore,
    *,
    model: "str | BaseChatModel | None" = None,
    labels: Sequence[str] | None = None,
    dev: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Run `learn_patterns` with these options, put what it learned in the store, and return it.

    It replaces what a model wrote for those labels before, in one step at the end. Replies are
    cached, so the same call after an interruption asks only what is left. The patterns are chosen
    on `dev`, a data set's dev split or a labelled file, or else on examples that are held out.
    """
    from ..graphs import build
    from ..models.reply_cache import ReplyCache
    from ..models.scope import call_scope

    store = open_store(store)
    store.check_writable()
    graph = build("learn_patterns", model=model, example_store=store, **options)
    taxonomy = options.get("taxonomy") or store.taxonomy
    rows, notes = (None, []) if dev is None else _dev_rows(dev, taxonomy)
    reporting = {"progress": _reporter()} if progress else {}
    with closing(ReplyCache.default()) as cache, call_scope(cache=cache, **reporting):
        result = graph.invoke({"labels": labels, "dev": rows})
    new = [kind(**fields) for key, kind in _KINDS.items() for fields in result[key]]
    renewed = {(type(lesson), lesson.label) for lesson in new}

    def is_outdated(old: Record) -> bool:
        return isinstance(old, Lesson) and bool(old.model) and (type(old), old.label) in renewed

    store.add(new, replacing=is_outdated)
    return result | {"warnings": [*notes, *result["warnings"]]}


def _dev_rows(source: str | os.PathLike[str], taxonomy: Any) -> tuple[list[Json], list[str]]:
    """The rows to choose on, which are never test rows, and a warning if some were."""
    rows = load_dataset(source, task="fallacy", taxonomy=taxonomy)
    tested = {item.text for item in rows} if rows.split == "test" else set[str]()
    if "dev" in rows.splits:
        rows = rows.reload("dev")
    elif source in SOURCES or rows.split != "all":
        raise InputError(f"{rows.name} has no dev split, and test rows never choose patterns.")
    kept = [{**item.inputs, "label": item.labels[0]} for item in rows if item.text not in tested]
    instead = "" if kept else " Examples of the store were held out instead."
    note = f"{len(rows) - len(kept):,} dev rows of {rows.name} are test rows too, and weren't used."
    return kept, [note + instead] * (len(kept) < len(rows))


def _reporter() -> Callable[[str], None]:
    """Writes a line to stderr when a count begins, and then now and again."""
    last_stage, last_time = "", time.monotonic()

    def report(text: str) -> None:
        nonlocal last_stage, last_time
        stage, counted, _ = text.partition(":")
        if counted and (stage != last_stage or time.monotonic() - last_time > _QUIET_SECONDS):
            last_stage, last_time = stage, time.monotonic()
            print(text, file=sys.stderr, flush=True)

    return report
