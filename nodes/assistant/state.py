"""The assistant's state."""

from typing import Annotated

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages

from ...schemas.outputs import RoundDict, UsageDict
from ...schemas.state.base import State
from ...schemas.state.reducers import add_warnings


class AssistantState(State):
    """Everything but `messages` is about the present turn."""

    messages: Annotated[list[AnyMessage], add_messages]
    # Whether the model couldn't or wouldn't call a tool, so that `route` picks one by its label.
    by_labels: bool | None
    # The label that `route` picked.
    intent: str | None
    # How often the model has been offered the tools.
    steps: int | None
    # The option of that name, which routers can't see. A turn begun in format 1 has none.
    max_steps: int | None
    # What a turn begun in format 1 has in place of `warnings`.
    caveats: Annotated[list[str], add_warnings]
    usage: UsageDict | None
    transcript: list[RoundDict] | None
