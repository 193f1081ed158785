"""Fitting a graph and a data set together, so that the batch runner can run them."""

import json
import os
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast, get_args

from pydantic import ValidationError

from ...batch.jobs import BatchJob, Item
from ...batch.plan import Plan, make_plan
from ...graphs.core.registry import scheme_named
from ...nodes.check.engine import uses_encoder
from ...schemas.errors import InputError, invalid
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from ..datasets import Dataset, Task, load_dataset
from ..datasets.items import OWN_TASKS, digest
from ..scoring.answers import stored
from .adapters import ADAPTERS
from .own_labels import offered_labels, with_own_labels
from .pools import left_out, pooled_library
from .reading import Setup
from .stores import store_for
from .trained_rows import seen_in_training

MAX_REPEATS = 100
# Every row keeps its transcript for the report, and none is ever shown its own text.
_FIXED = {"transcript": True, "exclude_own_text": True}


class Trial(NamedTuple):
    """What the runner needs, and what scoring will need afterwards."""

    plan: Plan
    items: list[Item]
    setup: Setup


def tasks_of(graph: str) -> tuple[Task, ...]:
    """The tasks of the data that a graph can be scored on."""
    if graph in ADAPTERS:
        return ADAPTERS[graph].tasks
    task = scheme_named(graph).task
    if not {"label", "labels"} & task.result.model_fields.keys():
        raise InputError(f"{graph} gives no label, so it can't be scored. Choose another graph.")
    return (cast(Task, task.name) if task.name in get_args(Task) else "labels",)


def rows_for(
    graph: str,
    source: str | os.PathLike[str] | Dataset,
    options: Mapping[str, Any],
    **loading: Any,
) -> Dataset:
    """The rows to score `graph` on, under `options`. `loading` has keywords of `load_dataset`."""
    tasks, scheme = tasks_of(graph), scheme_named(graph)
    task, offered = tasks[0] if len(tasks) == 1 else None, None
    if task in OWN_TASKS:
        task, offered = offered_labels(scheme, options)
    if isinstance(source, Dataset):
        if loading.get("split") not in (None, source.split):
            raise InputError(
                f"These rows are the {source.split} split. Load the other one instead."
            )
        limit = loading.get("limit")
        rows = source if limit is None else source.sample(limit, loading.get("seed", 0))
    else:
        taxonomy = offered or options.get("taxonomy")
        rows = load_dataset(source, task=task, taxonomy=taxonomy, **loading)
    if task and offered:
        return with_own_labels(rows, scheme, task, offered)
    if rows.task not in tasks:
        raise InputError(f"{graph} can't be scored on the {rows.task} labels of {rows.name}.")
    return rows


def plan_trial(job: BatchJob, rows: Dataset, seed: int, repeats: int) -> Trial:
    """Raises `InputError` for whatever would make the run pointless. Asks no model."""
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"The repeats must be from 1 to {MAX_REPEATS}, not {repeats}.")
    gold = rows.taxonomy
    if job.graph in ADAPTERS:
        rows = ADAPTERS[job.graph].prepare(rows)
    known = set(scheme_named(job.graph).options.model_fields)
    given = {"model": job.model, "example_store": job.example_store, **job.options}
    if by_encoder := "engine" in known and uses_encoder(given):
        # Naming these would choose the model engine.
        known -= {"store", "taxonomy"}
    suited = rows.options | ({"taxonomy": rows.taxonomy} if rows.taxonomy else {})
    chosen = dict(job.options)
    options = _among(known, suited) | chosen | _among(known, _FIXED)
    if rows.pool and not (chosen.get("evidence") or chosen.get("sources")):
        options["evidence"] = [pooled_library(rows.pool)]
    elif rows.task == "verify" and not (chosen.get("evidence") or chosen.get("sources")):
        raise InputError(f"{rows.name} brings no evidence. Name some, as in --set evidence=NAME.")
    source = None
    if "store" in known:
        source = store_for(rows, options.pop("store", None) or job.example_store)
    plan = make_plan(replace(job, options=options, example_store=source and source.store))
    _check_inputs(plan, rows)

    notes = [*rows.notes, *(source.notes if source else ())]
    near = (source and source.near_duplicates(rows.items)) or [None] * len(rows)
    if plan.weights:
        seen, said = seen_in_training(plan.weights, rows)
        near = [bool(stored or trained) for stored, trained in zip(near, seen, strict=True)]
        notes += said
    items = [
        Item(
            inputs=item.inputs,
            columns=stored(item, repeat + 1, duplicate),
            context=_among(known, {"seed": seed + repeat} | left_out(item)),
            repeat=repeat,
        )
        for repeat in range(repeats)
        for item, duplicate in zip(rows, near, strict=True)
    ]
    settings = plan.settings["options"]
    named = {
        name: settings[name] for name in sorted(chosen.keys() & settings.keys() - _FIXED.keys())
    }
    if source and (job.example_store or chosen.get("store")):
        named["store"] = source.origin
    if repeats > 1 and not settings.get("temperature") and "seed" not in known:
        notes.append("At temperature 0, repeats differ only by the model's own noise.")
    counts_as: dict[str, str] = {}
    if gold and ("taxonomy" in options or by_encoder):
        counts_as, note = _across(load_taxonomy(options.get("taxonomy", "general")), gold, rows)
        notes += note
    setup = Setup(
        scheme=" ".join([job.graph, *(f"{name}={_brief(value)}" for name, value in named.items())]),
        dataset=rows.name,
        split=rows.split,
        task=rows.task,
        taxonomy=gold and gold.name,
        seed=seed,
        repeats=repeats,
        groups=rows.groups,
        notes=tuple(notes),
        counts_as=counts_as,
        examples=source and source.origin,
        store_labels=source.labels(gold) if source and gold else None,
    )
    return Trial(plan, items, setup)


def _among(known: Container[str], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in known}


def _check_inputs(plan: Plan, rows: Dataset) -> None:
    """A few unusable rows are failures of their own, but a run of nothing else is refused."""
    faults: list[ValidationError] = []
    for item in rows:
        try:
            plan.input.model_validate(item.inputs)
        except ValidationError as error:
            faults.append(error)
        else:
            return
    raise invalid(f"rows in {rows.name}", faults[0])


def _across(offered: Taxonomy, gold: Taxonomy, rows: Dataset) -> tuple[dict[str, str], list[str]]:
    """What answers in one taxonomy count as in another, and a note if some rows can't be right."""
    counts_as = {id: gold.covering(id) or id for id in offered.ids}
    hopeless = sum(set(item.labels).isdisjoint(counts_as.values()) for item in rows)
    note = f"{hopeless} rows have a label that the taxonomy {offered.name} can't give."
    return {id: to for id, to in counts_as.items() if id != to}, [note] if hopeless else []


def _brief(value: Any) -> str:
    """An option in a scheme's name. One that may hold texts goes by its hash."""
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return digest(value)[:8] if isinstance(value, dict) or len(text) > 60 else text
