"""The state of `check`, and of the branch that each piece of the text goes through."""

from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from ...schemas.check import Check, CheckInput, CheckOptions, CheckResult
from ...schemas.outputs import (
    AppliedCorrectionDict,
    CheckedClaimDict,
    CheckedFindingDict,
    FindingDict,
    UncheckedDict,
    VerdictDict,
)
from ...schemas.results import ConfidenceSource, Probability, Status
from ...schemas.state.base import State
from ...schemas.state.reducers import merge_by
from ...schemas.state.tasks import StrategyUse
from ..core.run import Run
from ..core.task import Task

CheckRun = Run[CheckOptions]


class Piece(TypedDict):
    """A stretch of the text. It carries its own words, so no branch needs the whole text."""

    start: int
    end: int
    text: str


class Passage(Piece):
    """A few sentences, with the words around them and the passages most like them."""

    before: str
    after: str
    elsewhere: list[str]


class Failure(TypedDict):
    status: Literal[Status, "error"]
    cause: str
    # "answer", "window", or the cause of a `ModelError`.
    kind: str


class PartVerdict(TypedDict):
    label: str
    confidence: Probability | None
    confidence_source: ConfidenceSource | None
    explanation: str | None
    strategies: NotRequired[list[StrategyUse]]


class Report(TypedDict):
    """What one check made of one piece."""

    check: Literal[Check, "stance"]
    start: int
    end: int
    failure: NotRequired[Failure]
    findings: NotRequired[list[FindingDict]]
    verdict: NotRequired[PartVerdict]
    claims: NotRequired[list[CheckedClaimDict]]
    # The persuasion that a disinformation verdict rests on.
    persuasion: NotRequired[list[FindingDict]]
    # A passage's raw scores.
    suspicion: NotRequired[float]
    stands: NotRequired[float]


class Reports(State):
    """What a branch hands back."""

    reports: Annotated[list[Report], merge_by("check", "start")]


class BranchState(Reports):
    # An id of the whole call, and how many pieces it has.
    call: str
    pieces: int


class CheckState(Reports):
    """The state of `check`."""

    text: str | None
    url: str | None
    topic: str | None
    cue_times: list[tuple[int, str]] | None
    # The `url`, once its page has become the `text`.
    fetched_from: str | None
    # Of the text that the pieces and the reports come from.
    text_hash: str | None
    call: str | None
    engine: Literal["encoder", "model"] | None
    # The pieces that are read for fallacies, for persuasion and disinformation, and for stance.
    passages: list[Passage] | None
    parts: list[Piece] | None
    stance_parts: list[Piece] | None
    status: Literal["ok", "partial", "failed"] | None
    checks: list[Check] | None
    findings: list[CheckedFindingDict] | None
    claims: list[CheckedClaimDict] | None
    corrections: list[AppliedCorrectionDict] | None
    disinformation: VerdictDict | None
    stance: VerdictDict | None
    unchecked: list[UncheckedDict] | None
    model: str | None


CHECK = Task(
    name="check", input=CheckInput, result=CheckResult, state=CheckState, options=CheckOptions
)
