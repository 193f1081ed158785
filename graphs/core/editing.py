"""Where a call goes on after `update_state`, so that no edit is lost or leaves a stale result."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from langgraph.graph import START
from langgraph.types import StateSnapshot, StateUpdate

from ...schemas.errors import unknown
from .scheme import Scheme


def placed(
    update: StateUpdate, before: StateSnapshot, scheme: Scheme, fields: Collection[str]
) -> StateUpdate:
    """`update`, or in its place one that enters as the call's input."""
    values: Any = update.values
    if not isinstance(values, dict):
        return update
    for name in values:
        if is_misspelt(name, fields):
            raise unknown("state field", name, fields)
    inputs = scheme.task.input.model_fields
    if before.next == (START,) and update.as_node in (None, START):
        # The input isn't in the state yet, and LangGraph would drop what the edit leaves out.
        waiting = before.tasks[0].result or dict.fromkeys(inputs.keys() - {"messages"})
        return StateUpdate(waiting | values, START)
    changed = {name for name, value in values.items() if value != before.values.get(name)}
    settled = any(before.values.get(name) for name in ("status", *scheme.settled_by))
    # Whoever sets the label along with the text has decided for themselves.
    if not (settled and changed & inputs.keys()) or "label" in changed:
        return update
    if "url" in changed and "text" not in changed:
        values = values | {"text": None}
    return StateUpdate(values, START)


def is_misspelt(name: str, known: Collection[str]) -> bool:
    return name not in known and bool(get_close_matches(name, list(known), n=1, cutoff=0.8))
