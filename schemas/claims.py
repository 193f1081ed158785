"""What goes into `claims` and `verify`, and what comes out."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from .check import MAX_DOCUMENT_CHARACTERS, DocumentText
from .evidence import EvidenceOptions, VerdictOnClaim
from .inputs import blank_as_missing, text_of_at_most
from .options.base import ModelOptions
from .options.encoder import Engine
from .results import Probability, Round, Status, Usage

MAX_CLAIM_CHARACTERS = 1_000
CLAIMS_WEIGHTS = "claims"


class ClaimsInput(BaseModel):
    """A text that may make claims."""

    text: DocumentText = Field(
        description=f"The text, of at most {MAX_DOCUMENT_CHARACTERS:,} characters."
    )


class VerifyInput(BaseModel):
    """One claim."""

    text: Annotated[str, text_of_at_most(MAX_CLAIM_CHARACTERS)] = Field(
        description="One claim, worded so that it can be read alone, of at most "
        f"{MAX_CLAIM_CHARACTERS:,} characters."
    )


class ClaimsOptions(ModelOptions):
    """The options of `claims`."""

    engine: Engine = Field(
        default="auto",
        description="'auto' is the encoder, unless the call or RHETOGRAPH_MODEL names a model.",
    )


class VerifyOptions(EvidenceOptions, ClaimsOptions):
    """The options of `verify`."""

    own_text: Annotated[str | None, BeforeValidator(blank_as_missing)] = Field(
        default=None, description="The text that made the claim. Its copies are no evidence."
    )
    exclude: Annotated[
        tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = Field(default=(), description="Documents that are no evidence, each by its `source`.")


class Claim(BaseModel):
    """A statement that is worth checking. `text[start:end]` is always `quote`."""

    claim: str = Field(description="Its wording, to be read alone.")
    quote: str
    start: int = Field(ge=0, description="In Unicode code points, as Python counts.")
    end: int = Field(ge=0)
    confidence: Probability | None = Field(
        default=None, description="That it is worth checking. Null if a language model found it."
    )


class _Result(BaseModel):
    scheme: str
    model: str | None
    warnings: list[str] = Field(description="The caveats that a reader needs.")
    usage: Usage
    transcript: list[Round] | None = Field(default=None, description="Null unless asked for.")


class _Found(BaseModel):
    status: Status = Field(description="Whether all of the text was read, and if not, why.")
    claims: list[Claim] = Field(default_factory=list[Claim], description="In the text's order.")


class ClaimsResult(_Result, _Found):
    """The statements of a text that are worth checking."""


class VerifyResult(_Result, VerdictOnClaim):
    """What the evidence says of one claim."""
