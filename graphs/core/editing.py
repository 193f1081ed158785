"""Where a call goes on after `update_state`, so that no edit is lost or leaves a stale result.

LangGraph goes on with the next node, whatever was edited. That is right until the result is
settled. After that, an edit of an input starts the call again, and any other edit forks the call
where its field was written.
"""

from collections.abc import Collection, Generator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from langgraph.errors import InvalidUpdateError
from langgraph.graph import START
from langgraph.types import Overwrite, StateSnapshot, StateUpdate

from ...nodes.core.fields import checked, fields_of
from ...nodes.core.steps import has_failed
from ...schemas.errors import InputError, unknown
from ...schemas.state.base import Json, State
from .history import History, after_node, after_writing, changes, due, edited_since
from .scheme import Scheme

# What was said for one label says nothing for another.
_GROUNDS = ("explanation", "pattern", "keyword")
_BOOKKEEPING = (*fields_of(State), "skip")


class EditError(InputError, InvalidUpdateError):
    """LangGraph's server shows the message of this, where it would hide that of an `InputError`."""


@contextmanager
def refusing() -> Generator[None]:
    try:
        yield
    except InputError as error:
        raise EditError(str(error)) from None


def is_misspelt(name: str, known: Collection[str]) -> bool:
    return name not in known and bool(get_close_matches(name, list(known), n=1, cutoff=0.8))


def is_settled(checkpoint: StateSnapshot, scheme: Scheme) -> bool:
    return any(checkpoint.values.get(name) for name in ("status", *scheme.settled_by))


def placed(
    update: StateUpdate, history: History, scheme: Scheme, state: type
) -> tuple[StateSnapshot, StateUpdate]:
    """The checkpoint of `history` that `update` belongs at, and the update to make there."""
    values: Any = update.values
    now, inputs = history[0], scheme.task.input.model_fields.keys()
    fields = fields_of(state)
    for name in values:
        if is_misspelt(name, fields):
            raise unknown("state field", name, fields)
    # The inputs may still be in a looser form, which the next step reads.
    checked({k: v for k, v in values.items() if k not in inputs and not _replaces(v)}, state, None)
    if due(now) == {START} and update.as_node in (None, START):
        # The input isn't in the state yet, and LangGraph would drop what the edit leaves out.
        waiting = now.tasks[0].result or dict.fromkeys(inputs - {"messages"})
        return now, StateUpdate(waiting | values, START)
    if due(now) == {"prepare"} and update.as_node is None:
        return now, StateUpdate(values | _outdated(now, values, scheme), START)
    changed = {k: v for k, v in changes(values, now.values).items() if k in fields}
    if not changed and update.as_node is None:
        return now, update
    # Whoever sets the label along with the text has decided for themselves.
    if changed.keys() & inputs and "label" not in changed:
        outdated = _outdated(now, values, scheme)
        if outdated or is_settled(now, scheme):
            return now, StateUpdate(values | outdated, START)
    if changed.get("label") and has_failed(now.values) and update.as_node is None:
        # The steps after the one that failed have nothing to go on, so only `finish` is left.
        update, place = update._replace(as_node=(scheme.routes or scheme.specs)[-1].name), 0
    else:
        place = _place(update.as_node, changed, history, scheme)
    if place:
        then = history[place].values
        kept = (name for name in edited_since(history, place) if name in inputs or then.get(name))
        values = {name: now.values[name] for name in kept if name not in _BOOKKEEPING} | changed
    follows = _consequences(changed, history[place].values, update.as_node)
    if warning := _left_as_it_was(changed, history[place].values, scheme):
        follows["warnings"] = [*(values.get("warnings") or ()), warning]
    return history[place], update._replace(values=values | follows)


def _replaces(value: object) -> bool:
    """Whether it is LangGraph's `Overwrite`, or that as JSON."""
    return isinstance(value, Overwrite) or (isinstance(value, dict) and "__overwrite__" in value)


def _outdated(now: StateSnapshot, values: Json, scheme: Scheme) -> Json:
    """The inputs, cleared, that a step made of those that the edit changes."""
    changed = changes(values, now.values)
    made = ["text"] if changed.get("url") else scheme.task.made_of(now.values, changed.keys())
    return {name: None for name in made if name not in changed and now.values.get(name)}


def _place(node: str | None, changed: Json, history: History, scheme: Scheme) -> int:
    state = history[0].values
    if node:
        return after_node(history, node)
    if not is_settled(history[0], scheme):
        return 0
    written = [name for name in changed if state.get(name) and name not in _BOOKKEEPING]
    # What a failed step left unwritten, the edit supplies.
    if has_failed(state) and any(not state.get(name) for name in changed):
        written.append("status")
    return after_writing(history, written)


def _consequences(changed: Json, state: Json, node: str | None) -> Json:
    """The other fields that must change, for the state to stay true."""
    follows: Json = {}
    if changed.get("label"):
        follows = {name: None for name in _GROUNDS if state.get(name)}
        if node:
            follows["status"] = "ok"
    elif state.get("status") in ("unparsed", "refused", "truncated"):
        follows = {"status": None} if changed.keys() - _BOOKKEEPING else {}
    return {name: value for name, value in follows.items() if name not in changed}


def _left_as_it_was(changed: Json, state: Json, scheme: Scheme) -> str | None:
    """A warning for an edit that some steps have not seen, and will not."""
    task = scheme.task
    common = {*fields_of(task.state), *task.input.model_fields, *_BOOKKEEPING}
    if state.get("routed_to") and state.get("status") and "label" not in changed:
        inner = {k for route in scheme.routes for s in route.specs for k in fields_of(s.state)}
        if unseen := sorted(changed.keys() & inner - common):
            return (
                f"The edit of {', '.join(unseen)} came after the subgraph {state['routed_to']} "
                "had ended, so it changed nothing. Edit a checkpoint of that subgraph."
            )
    kept = [name for name, value in state.items() if value and name not in {*common, *changed}]
    if kept and (edited := sorted(changed.keys() & task.input.model_fields.keys())):
        return f"Written before the edit of {', '.join(edited)}, and kept: {', '.join(kept)}."
    return None
