"""The state of `stance_vote`: who votes, and what each one said."""

from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from ...schemas.errors import Cause, InputError, ModelError, PromptTooLongError
from ...schemas.options.base import StanceLabel, StancePrompt
from ...schemas.results import Probability, Status
from ...schemas.state.reducers import merge_by
from ...schemas.state.tasks import StanceState


class Voter(TypedDict):
    """One prompt on one model."""

    model: str
    prompt: StancePrompt


class Failure(TypedDict):
    """Why there is no answer. An error is kept as JSON, which the state can hold."""

    status: Literal[Status, "error"]
    error: NotRequired[str]
    cause: NotRequired[Literal[Cause, "window"] | None]


class Ballot(Voter, Failure):
    """A voter's answer. It has a `certainty` once that was asked for and read."""

    label: NotRequired[StanceLabel | None]
    certainty: NotRequired[Probability | None]
    explanation: NotRequired[str | None]
    reply: NotRequired[str]
    reply_label: NotRequired[str]


class VoteState(StanceState):
    thesis_failure: Failure | None
    voters: list[Voter]
    votes: Annotated[list[Ballot], merge_by("model", "prompt")]
    # The valid votes by label, and whether the voters are asked how sure they are without a tie.
    tally: dict[str, int]
    always_ask: bool
    model: str | None


def failure_of(error: InputError | ModelError) -> Failure:
    cause = "window" if isinstance(error, PromptTooLongError) else getattr(error, "cause", None)
    return Failure(status="error", error=str(error), cause=cause)


def error_of(failure: Failure) -> InputError | ModelError:
    message, cause = failure.get("error", ""), failure.get("cause")
    if cause == "window":
        return PromptTooLongError(message)
    return ModelError(message, cause) if cause else InputError(message)
