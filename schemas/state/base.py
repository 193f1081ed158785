"""The fields that every graph's state has. They hold JSON, so any checkpointer can keep them."""

from typing import Annotated, Any, NotRequired

from typing_extensions import TypedDict

from ..outputs import RoundDict
from ..results import ConfidenceSource, Probability, Status
from .reducers import add_rounds, add_warnings

Json = dict[str, Any]


class RoundRecord(RoundDict):
    """One model call. While the graph runs, an `id` tells it from one just like it."""

    id: NotRequired[str]


class Turn(TypedDict):
    """One exchange of a conversation, by reference, so that an edit of the state changes it."""

    # The name of the prompt, such as "fallacy/warm_up".
    prompt: str
    # The field of the state that holds the answer, such as "restatement".
    answer: str
    # What the prompt is told beyond the state and the options.
    variables: NotRequired[Json]


class State(TypedDict):
    """What every step may add to."""

    rounds: Annotated[list[RoundRecord], add_rounds]
    warnings: Annotated[list[str], add_warnings]


class LabelState(State):
    """A text on its way to a label. A field is None until a step has written it."""

    text: str
    # Once it is anything but "ok", the later steps do nothing.
    status: Status | None
    label: str | None
    confidence: Probability | None
    confidence_source: ConfidenceSource | None
    probabilities: dict[str, Probability] | None
    explanation: str | None
    # The model's last reply, the label that was read from it, and the turns that led to it.
    reply: str | None
    reply_label: str | None
    turns: list[Turn] | None
