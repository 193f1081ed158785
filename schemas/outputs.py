"""The results as a type checker sees them: plain dicts, with the keys of the result models."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired

from typing_extensions import TypedDict

from .check import Check
from .evidence import CitationStance, ClaimLabel
from .options.base import StanceLabel, StancePrompt
from .results import ConfidenceSource, Message, Status

if TYPE_CHECKING:
    from langchain_core.messages import AnyMessage


class UsageDict(TypedDict):
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    seconds: float
    cost_usd: float | None


class RoundDict(TypedDict):
    step: str
    model: str
    messages: list[Message]
    reply: str
    status: Status
    cached: bool
    usage: UsageDict


class ExampleDict(TypedDict):
    text: str
    label: str
    explanation: str | None
    topic: str | None
    id: str | None
    score: float | None


class VoteDict(TypedDict):
    model: str
    prompt: StancePrompt
    status: Literal[Status, "error"]
    label: StanceLabel | None
    certainty: float | None


class StrategyDict(TypedDict):
    strategy: str
    present: bool | None
    explanation: str | None


class FindingDict(TypedDict):
    kind: Literal["fallacy", "persuasion"]
    label: str
    name: str
    quote: str
    start: int
    end: int
    confidence: float | None
    explanation: str


class _Marked(TypedDict):
    id: NotRequired[str]
    speaker: NotRequired[str | None]
    time: NotRequired[str | None]
    correction: NotRequired[str | None]


class CheckedFindingDict(FindingDict, _Marked):
    pass


class AppliedCorrectionDict(TypedDict):
    id: str
    action: Literal["reject", "relabel", "add"]
    kind: Literal["fallacy", "persuasion", "claim", "disinformation", "stance"]
    quote: str
    label: str | None
    was: str | None
    topic: str | None
    note: str
    created: str
    start: int
    end: int


class CitationDict(TypedDict):
    quote: str
    stance: CitationStance
    confidence: float | None
    title: str | None
    source: str
    date: str | None


class SearchedDict(TypedDict):
    source: str
    found: int | None
    error: str | None


class ClaimDict(TypedDict):
    claim: str
    quote: str
    start: int
    end: int
    confidence: float | None


class _ClaimVerdict(TypedDict):
    status: Literal[Status, "failed"]
    label: ClaimLabel | None
    confidence: float | None
    confidence_source: ConfidenceSource | None
    explanation: str | None
    citations: list[CitationDict]
    searched: list[SearchedDict]


class CheckedClaimDict(ClaimDict, _ClaimVerdict, _Marked):
    pass


class VerdictDict(TypedDict):
    status: Literal[Status, "error"]
    label: str | None
    confidence: float | None
    confidence_source: ConfidenceSource | None
    explanation: str | None
    strategies: list[StrategyDict] | None


class UncheckedDict(TypedDict):
    check: Literal[Check, "stance"]
    start: int
    end: int
    cause: str


class LearnedDict(TypedDict):
    label: str
    text: str
    model: str
    examples: list[str]


class CandidateDict(TypedDict):
    rows: int
    correct: int
    kept: bool


class _Output(TypedDict):
    warnings: list[str]
    usage: UsageDict
    transcript: list[RoundDict] | None
    # LangGraph adds it to the result of an interrupted call.
    __interrupt__: NotRequired[list[Any]]


class _SchemeOutput(_Output):
    scheme: str
    model: str | None


class LabelOutput(_SchemeOutput):
    """What every classifying graph returns."""

    status: Status
    label: str | None
    confidence: float | None
    confidence_source: ConfidenceSource | None
    probabilities: dict[str, float] | None
    explanation: str | None


class FallacyOutput(LabelOutput):
    """What a fallacy graph returns."""

    pattern: str | None
    ranking: list[str] | None
    examples: list[ExampleDict] | None


class GuidedOutput(FallacyOutput):
    """What `fallacy_guided` returns."""

    routed_to: str | None


class StanceOutput(LabelOutput):
    """What a stance graph returns."""

    thesis: str | None
    keyword: str | None
    votes: list[VoteDict] | None
    examples: list[ExampleDict] | None


class PersuasionOutput(LabelOutput):
    """What a persuasion graph returns."""

    strategies: list[StrategyDict] | None


class PersuasionEncoderOutput(PersuasionOutput):
    """What `persuasion_encoder` returns."""

    strategy_probabilities: dict[str, float] | None


class ClassifyOutput(LabelOutput):
    """What `classify` returns."""

    labels: list[str] | None


class SpansOutput(PersuasionOutput):
    """What `persuasion_spans` returns."""

    findings: list[FindingDict]


class DisinformationOutput(LabelOutput):
    """What a disinformation graph returns."""

    strategies: list[StrategyDict] | None


class ClaimsOutput(_SchemeOutput):
    """What `claims` returns."""

    status: Status
    claims: list[ClaimDict]


class VerifyOutput(_SchemeOutput, _ClaimVerdict):
    """What `verify` returns."""


class CheckOutput(_SchemeOutput):
    """What `check` returns."""

    status: Literal["ok", "partial", "failed"]
    text: str
    checks: list[Check]
    findings: list[CheckedFindingDict]
    claims: list[CheckedClaimDict]
    corrections: list[AppliedCorrectionDict]
    disinformation: VerdictDict | None
    stance: VerdictDict | None
    unchecked: list[UncheckedDict]


class LearnOutput(_SchemeOutput):
    """What `learn_patterns` returns."""

    status: Status
    patterns: list[LearnedDict]
    definitions: list[LearnedDict]
    guidelines: list[LearnedDict]
    candidates: list[CandidateDict]


class AssistantOutput(_Output):
    """What `assistant` returns."""

    messages: list["AnyMessage"]
