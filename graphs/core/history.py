"""The checkpoints of one call, newest first, and the place among them where a field was written."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import StateSnapshot

from ...schemas.state.base import Json

History = Sequence[StateSnapshot]


def earlier(config: RunnableConfig, history: History) -> RunnableConfig | None:
    """The config of the checkpoint before these, unless the call began with the last of them."""
    oldest = history[-1]
    if (
        not oldest.parent_config
        or "prepare" in due(oldest)
        or len(unbroken(history)) < len(history)
    ):
        return None
    return at(config, oldest.parent_config)


def at(config: RunnableConfig, checkpoint: RunnableConfig) -> RunnableConfig:
    """`config`, which may carry a checkpointer, moved to another checkpoint."""
    return config | {
        "configurable": config.get("configurable", {}) | checkpoint.get("configurable", {})
    }


def unbroken(history: History) -> History:
    """Under `durability="exit"`, the checkpoint before one may be that of another call."""
    for count, (child, parent) in enumerate(pairwise(history), 1):
        if not parent.tasks and _source(child) == "loop":
            return history[:count]
        if _source(child) != "fork" and _about(parent, "step") != _about(child, "step") - 1:
            return history[:count]
    return history


def due(checkpoint: StateSnapshot) -> set[str]:
    """The nodes that run after it. Its `next` leaves out those that have finished since."""
    return {task.name for task in checkpoint.tasks}


def after_writing(history: History, names: Collection[str]) -> int:
    """The place of the checkpoint that follows the last step to write one of these fields."""
    # `finish` only copies and checks, so an edit goes before it.
    places = [place for place, each in enumerate(history) if each.tasks] or [0]
    if not names:
        return places[0]
    for place, before in pairwise(places):
        if changes(history[place].values, history[before].values).keys() & set(names):
            return place
    return places[-1]


def after_node(history: History, node: str) -> int:
    """The place of the checkpoint that follows `node`, or 0 if it is yet to run."""
    ran = (place for place, each in enumerate(history) if node in due(each))
    return max(next(ran, 0) - 1, 0)


def edited_since(history: History, place: int) -> set[str]:
    """The fields that were edited after the checkpoint at `place`."""
    edits = (pair for pair in pairwise(history[: place + 1]) if _source(pair[0]) == "update")
    return {name for child, parent in edits for name in changes(child.values, parent.values)}


def changes(new: Json, old: Json) -> Json:
    return {name: value for name, value in new.items() if value != old.get(name)}


def _source(checkpoint: StateSnapshot) -> str | None:
    return _about(checkpoint, "source")


def _about(checkpoint: StateSnapshot, key: str) -> Any:
    return (checkpoint.metadata or {}).get(key)
