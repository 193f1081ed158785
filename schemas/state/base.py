"""What passes between the steps of a graph. It is plain JSON, so any checkpointer can keep it."""

from typing import Annotated, Any

from typing_extensions import TypedDict

from ..results import Message

Json = dict[str, Any]


def merged(known: Json, new: Json | None) -> Json:
    """A reducer that adds keys. None empties it."""
    return {} if new is None else known | new


def appended(known: list[Any], new: list[Any] | None) -> list[Any]:
    """A reducer that adds items. None empties it."""
    return [] if new is None else known + new


class State(TypedDict):
    """The working state of one call. It is emptied when the next call starts."""

    # The validated input.
    request: Json
    # The rounds that the next question continues.
    conversation: list[Message]
    # What steps have prepared for later ones. Prompts see each key as a variable.
    material: Annotated[Json, merged]
    # The keys of the result that are known so far.
    outcome: Annotated[Json, merged]
    # What the branches of fan-outs found, each with its `step` and `index`.
    parts: Annotated[list[Json], appended]
    # Every model call, as a `Round`.
    rounds: Annotated[list[Json], appended]
    # The warnings so far.
    caveats: Annotated[list[str], appended]
