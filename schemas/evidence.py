"""The option that names evidence, and what a check of one claim gives."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from .home import is_name
from .options.base import DISTINCT, LISTED, Options
from .results import ConfidenceSource, Probability, Status

OnlineSource = Literal["wikipedia", "searxng", "google_factcheck"]
ONLINE_SOURCES: tuple[str, ...] = get_args(OnlineSource)

ClaimLabel = Literal["supported", "refuted", "disputed", "unverified"]
CitationStance = Literal["supports", "refutes"]

_STANCES: dict[str | None, set[str]] = {
    "supported": {"supports"},
    "refuted": {"refutes"},
    "disputed": {"supports", "refutes"},
}


def _named(name: str) -> str:
    if not is_name(name):
        raise ValueError(f"give the name of a library, or one of {', '.join(ONLINE_SOURCES)}")
    return name


class EvidenceOptions(Options):
    """The option of every graph that checks claims."""

    evidence: Annotated[
        tuple[Annotated[str, AfterValidator(_named)], ...],
        Field(max_length=16),
        LISTED,
        BeforeValidator(lambda names: names or ()),
        DISTINCT,
    ] = Field(
        default=(),
        description="What claims are checked against: the names of libraries, or 'wikipedia', "
        "'searxng' and 'google_factcheck', which are sent the claim.",
    )


class Citation(BaseModel):
    """Words of a source that bear on a claim, exactly as they stand there."""

    quote: str = Field(min_length=1)
    stance: CitationStance
    confidence: Probability | None = Field(
        default=None, description="Not calibrated. Null where the model gives no probabilities."
    )
    title: str | None = None
    source: str = Field(description="A file's path or a URL.")
    date: str | None = Field(default=None, description="Null unless the source gives one.")


class Searched(BaseModel):
    """What one source returned, or why it failed."""

    source: str
    found: int | None = Field(description="The number of passages. Null if the source failed.")
    error: str | None = None


class VerdictOnClaim(BaseModel):
    """A verdict on a claim, with what it rests on."""

    status: Literal[Status, "failed"] = Field(
        description="Whether there is a label. 'failed' if no source could be searched."
    )
    label: ClaimLabel | None = Field(default=None, description="Null unless the status is 'ok'.")
    confidence: Probability | None = Field(
        default=None, description="That of the first citation. Not calibrated."
    )
    confidence_source: ConfidenceSource | None = None
    explanation: str | None = Field(default=None, description="Written by code, not by a model.")
    citations: list[Citation] = Field(default_factory=list[Citation])
    searched: list[Searched] = Field(default_factory=list[Searched])

    @model_validator(mode="after")
    def _a_verdict_is_cited(self) -> Self:
        if (self.status == "ok") != (self.label is not None):
            raise ValueError("a result has a label if and only if its status is 'ok'")
        for stance in sorted(_STANCES.get(self.label, set()) - {c.stance for c in self.citations}):
            raise ValueError(f"a claim is {self.label} only with a citation that {stance} it")
        return self
