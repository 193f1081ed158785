"""Telling a table's task from its labels, and turning their names into that task's ids."""

from collections.abc import Sequence
from dataclasses import replace

from ...classifiers.encoder.manifest import OWN_LABELS, TASKS
from ...evals.datasets.names import (
    ALIASES,
    UnknownLabelError,
    label_ids,
    strategy_ids,
    technique_ids,
)
from ...schemas.errors import InputError, unknown
from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import BUILT_IN, Taxonomy, load_taxonomy, name_key
from .rows import Row

HEADS = (*TASKS, OWN_LABELS)
TECHNIQUES = {s.id: tuple(technique.id for technique in s.techniques) for s in STRATEGIES}
PERSUASION_LABELS = (*TECHNIQUES, *(id for ids in TECHNIQUES.values() for id in ids))

_NO_PERSUASION = {
    name_key(name) for name in ("no_persuasion", *ALIASES["persuasion"]["no_persuasion"])
}


def task_of(names: Sequence[Sequence[str]], has_thesis: bool) -> tuple[str, str]:
    """The task that has all these labels, else that of own labels, and what to tell the user."""
    distinct = {name for row in names for name in row}
    keep = "To keep them as they are written, for `classify`, add --task labels."
    # A row with no label at all is no fallacy row, whatever names the two tasks share.
    if all(names) and (taxonomy := fitting_taxonomy(names)):
        return "fallacy", f"its labels are fallacies of the taxonomy {taxonomy.name}. {keep}"
    for task in ("persuasion", "disinformation", *["stance"] * has_thesis):
        if not _strangers(distinct, task, None):
            return task, f"its labels are those of {task}. {keep}"
    for task in ("fallacy", "persuasion", *["stance"] * has_thesis):
        strangers = _strangers(distinct, task, load_taxonomy("general"))
        if len(strangers) < len(distinct) / 2:
            fault = f"{min(strangers)[:40]!r} is no {task} label" if strangers else "some are empty"
            return OWN_LABELS, f"its labels are taken as your own, for `classify`, since {fault}."
    return OWN_LABELS, ""


def fitting_taxonomy(names: Sequence[Sequence[str]]) -> Taxonomy | None:
    """The first built-in taxonomy that has all these labels."""
    distinct = {name for row in names for name in row}
    taxonomies = map(load_taxonomy, BUILT_IN)
    return next((t for t in taxonomies if not _strangers(distinct, "fallacy", t)), None)


def resolved(row: Row, own: Taxonomy | None, target: Taxonomy | None) -> Row | None:
    """The row with its task's ids. None for a fallacy of its `own` taxonomy that `target` lacks."""
    if row.head not in TASKS:
        return row
    try:
        labels, open_ = (_ids(names, row.head, own) for names in (row.labels, row.unknown))
    except UnknownLabelError as error:
        known = PERSUASION_LABELS if row.head == "persuasion" else _ids_of(row.head, own)
        fault = unknown(f"{row.head} label", error.name[:80], known)
        raise InputError(
            f"{row.place}: {fault} For labels of your own, use --task labels."
        ) from None
    if row.head == "persuasion":
        # A strategy that is named without a technique leaves open which of them is used.
        vague = [
            s for s in (*labels, *open_) if s in TECHNIQUES and not {*TECHNIQUES[s]} & {*labels}
        ]
        labels = tuple(dict.fromkeys((*strategy_ids(labels), *labels)))
        open_ = (*open_, *(technique for s in vague for technique in TECHNIQUES[s]))
        return replace(row, labels=labels, unknown=tuple(x for x in open_ if x not in labels))
    if not labels:
        raise InputError(f"{row.place} has no {row.head} label. Label it or remove the row.")
    if row.head == "stance" and not (row.thesis or "").strip():
        raise InputError(f"{row.place} has no thesis or topic. Stance needs such a column.")
    if row.head == "fallacy" and target is not None:
        labels = tuple(dict.fromkeys(filter(None, map(target.covering, labels))))
    return replace(row, labels=labels, unknown=()) if labels else None


def _ids(names: Sequence[str], task: str, taxonomy: Taxonomy | None) -> tuple[str, ...]:
    match task:
        case "persuasion":
            return technique_ids(name for name in names if name_key(name) not in _NO_PERSUASION)
        case "stance" | "disinformation":
            return label_ids(names, task)
        case _:
            return label_ids(names, taxonomy or load_taxonomy("general"))


def _ids_of(task: str, taxonomy: Taxonomy | None) -> Sequence[str]:
    if task == "stance" or task == "disinformation":
        return list(ALIASES[task])
    return (taxonomy or load_taxonomy("general")).ids


def _strangers(names: set[str], task: str, taxonomy: Taxonomy | None) -> list[str]:
    found: list[str] = []
    for name in names:
        try:
            _ids([name], task, taxonomy)
        except UnknownLabelError:
            found.append(name)
    return found
