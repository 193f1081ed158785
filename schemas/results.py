"""What the graphs return. A result is a flat dict that is valid against one of these models."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator
from typing_extensions import TypedDict

from .options.base import StanceLabel, StancePrompt

Status = Literal["ok", "abstained", "unparsed", "refused", "truncated"]
ConfidenceSource = Literal["logprobs", "stated", "votes", "calibrated"]
Probability = Annotated[float, Field(ge=0, le=1)]


WHY_NO_LABEL = {
    "abstained": "the scheme could not decide",
    "unparsed": "the model's reply could not be read",
    "refused": "the model declined to answer",
    "truncated": "the model's reply was cut off",
}


def percent(confidence: float) -> str:
    """A confidence in words, which rounding never turns into a certainty."""
    return f"{min(confidence, 0.99):.0%} confidence"


class Message(TypedDict):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


class Usage(BaseModel):
    """What the model calls used. A reply that came from a cache uses nothing."""

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = Field(default=0, description="The input tokens that a prefix cache held.")
    output_tokens: int = 0
    seconds: float = Field(default=0, description="The time of the calls, added up.")
    cost_usd: float | None = Field(default=0, description="Null if a price is unknown.")

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> Self:
        """The sum of `parts`, whose cost is unknown if that of any part is."""
        parts = list(parts)
        costs = [part.cost_usd for part in parts if part.cost_usd is not None]
        return cls(
            calls=sum(part.calls for part in parts),
            input_tokens=sum(part.input_tokens for part in parts),
            cached_tokens=sum(part.cached_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            seconds=round(sum(part.seconds for part in parts), 4),
            cost_usd=sum(costs) if len(costs) == len(parts) else None,
        )


class Round(BaseModel):
    """One question to a model, and its raw reply."""

    step: str
    model: str
    messages: list[Message]
    reply: str
    status: Status
    cached: bool
    usage: Usage


class Result(BaseModel):
    """The keys that every classifying graph returns."""

    status: Status = Field(description="Whether there is a label, and if not, why.")
    label: str | None = Field(default=None, description="Null unless the status is 'ok'.")
    confidence: Probability | None = Field(
        default=None, description="Null where there is no honest figure."
    )
    confidence_source: ConfidenceSource | None = None
    probabilities: dict[str, Probability] | None = Field(
        default=None, description="By label. A server may reveal only some labels' probabilities."
    )
    explanation: str | None = None
    scheme: str
    model: str | None
    warnings: list[str] = Field(description="The caveats that a reader needs.")
    usage: Usage
    transcript: list[Round] | None = Field(default=None, description="Null unless asked for.")

    def _has_answer(self) -> bool:
        return self.label is not None

    @model_validator(mode="after")
    def _a_failure_has_no_label(self) -> Self:
        if (self.status == "ok") != self._has_answer():
            raise ValueError("a result has a label if and only if its status is 'ok'")
        return self


class ShownExample(BaseModel):
    """A stored example that the model was shown, word for word."""

    text: str
    label: str
    explanation: str | None = None
    topic: str | None = None
    id: str | None = None
    score: float | None = Field(default=None, description="Its similarity to the text.")


class FallacyResult(Result):
    """The fallacy in a text, as an id of the taxonomy."""

    pattern: str | None = Field(default=None, description="The stored pattern that it matched.")
    ranking: list[str] | None = Field(default=None, description="The likeliest labels, in order.")
    examples: list[ShownExample] | None = None


class GuidedResult(FallacyResult):
    """A fallacy, and the scheme that was picked to find it."""

    routed_to: str | None = None


class Vote(BaseModel):
    """The answer of one model to one prompt."""

    model: str
    prompt: StancePrompt
    status: Literal[Status, "error"]
    label: StanceLabel | None = None
    certainty: Probability | None = Field(default=None, description="Null if it wasn't asked.")


class StanceResult(Result):
    """A text's stance: 'for', 'against' or 'no_argument'."""

    thesis: str | None = Field(default=None, description="The thesis, as given or as written.")
    keyword: str | None = Field(default=None, description="The text's deciding word.")
    votes: list[Vote] | None = None
    examples: list[ShownExample] | None = None


class StrategyFinding(BaseModel):
    """Whether a text uses one persuasion strategy."""

    strategy: str
    present: bool | None = Field(description="Null if the model's answer couldn't be read.")
    explanation: str | None = None


class PersuasionResult(Result):
    """'persuasion' if a text uses any of the six strategies, else 'no_persuasion'."""

    strategies: list[StrategyFinding] | None = None


class PersuasionEncoderResult(PersuasionResult):
    """The strategies in a text, each with its probability."""

    strategy_probabilities: dict[str, Probability] | None = Field(
        default=None, description="A strategy is present from 0.5."
    )


class ClassifyResult(Result):
    """A text's label or labels, among those that the weights were trained on."""

    label: str | None = Field(default=None, description="Null for weights that give `labels`.")
    labels: list[str] | None = Field(
        default=None, description="For weights that give several a text: all that apply."
    )

    def _has_answer(self) -> bool:
        return self.label is not None or self.labels is not None


class DisinformationResult(Result):
    """'disinformation' or 'not_flagged'. It judges rhetoric, and checks no facts."""

    strategies: list[StrategyFinding] | None = None
