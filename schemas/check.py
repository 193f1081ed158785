"""What goes into a check of a whole document, and what comes out."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from .corrections import AppliedCorrection, CorrectionsName, corrections_field
from .evidence import EvidenceOptions, VerdictOnClaim
from .inputs import Subject, text_of_at_most
from .options.base import DISTINCT, LISTED, Genre, ModelOptions, TaxonomyOption, taxonomy_field
from .options.encoder import Engine, Sensitivity, engine_field
from .options.store import StoreOptions
from .results import (
    ConfidenceSource,
    PersuasionResult,
    Probability,
    Round,
    Status,
    StrategyFinding,
    Usage,
)
from .taxonomy import Taxonomy

MAX_DOCUMENT_CHARACTERS = 200_000

RHETORIC_ONLY = (
    "The disinformation verdict judges rhetoric and checks no facts: a calm lie can pass, and "
    "a heated truth can be flagged."
)

Check = Literal["fallacy", "persuasion", "disinformation", "claims"]
DocumentText = Annotated[str, text_of_at_most(MAX_DOCUMENT_CHARACTERS)]


class CheckInput(BaseModel):
    """A document: its text, or the address to fetch it from."""

    text: Annotated[
        DocumentText | None, BeforeValidator(lambda text: None if text == "" else text)
    ] = Field(
        default=None,
        description=f"The text to check, of at most {MAX_DOCUMENT_CHARACTERS:,} characters.",
    )
    url: Subject = Field(default=None, description="In place of a text, a public web address.")
    topic: Subject = Field(default=None, description="Also give the text's stance on this topic.")
    cue_times: list[tuple[int, Annotated[str, Field(max_length=40)]]] | None = Field(
        default=None,
        max_length=MAX_DOCUMENT_CHARACTERS // 2,
        description="For a transcript: offsets within its turns, in order, each with its time.",
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.text is None and self.url is None:
            raise ValueError("the text is empty. Give a text or a url")
        if self.text is not None and self.url is not None:
            raise ValueError("give a text or a url, not both")
        return self


class CheckOptions(EvidenceOptions, StoreOptions, ModelOptions):
    """The options of `check`."""

    engine: Engine = engine_field()
    corrections: CorrectionsName = corrections_field()
    model_reasons: bool = Field(
        default=False, description="Have a language model write reasons for the encoder's findings."
    )
    checks: Annotated[tuple[Check, ...], Field(min_length=1), LISTED, DISTINCT] = Field(
        default=("fallacy", "persuasion", "disinformation"),
        description="What to look for. Evidence adds 'claims'.",
    )
    sensitivity: Sensitivity = Field(
        default="medium",
        description="'low' raises fewer false alarms, and 'high' misses fewer fallacies.",
    )
    quick: bool = Field(
        default=False, description="Use the store alone: fallacies only, and no language model."
    )
    detector: str = Field(
        default="fallacy_fused",
        description="The fallacy graph that judges each passage.",
    )
    screen: Literal["auto", "on", "off"] = Field(
        default="auto",
        description="Spare the model the passages that the store finds plainly harmless. 'auto' "
        "does so for an hf: model only.",
    )
    explain: bool = Field(
        default=True,
        description="With the model engine, have the model give its reasons. Without, a fallacy "
        "comes with its definition, which is quicker.",
    )
    taxonomy: TaxonomyOption = taxonomy_field()
    genre: Genre = Field(default="general", description="The kind of text, for the detector.")

    @field_validator("taxonomy")
    @classmethod
    def _allows_sound_text(cls, taxonomy: Taxonomy) -> Taxonomy:
        if not taxonomy.allows_no_fallacy:
            raise ValueError(
                f"{taxonomy.name} has no no_fallacy label, so every passage would be flagged. "
                "Use one that has, such as general"
            )
        return taxonomy

    @property
    def active_checks(self) -> tuple[Check, ...]:
        if not self.quick:
            return self.checks
        return ("fallacy", "claims") if "claims" in self.checks else ("fallacy",)


class Finding(BaseModel):
    """One place in a text. `text[start:end]` is always `quote`."""

    kind: Literal["fallacy", "persuasion"]
    label: str = Field(description="The id of the fallacy or of the persuasion technique.")
    name: str = Field(description="The label's name, for display.")
    quote: str
    start: int = Field(ge=0, description="In Unicode code points, as Python counts.")
    end: int = Field(ge=0)
    confidence: Probability | None = Field(
        default=None, description="Not calibrated. Null where the model gives no probabilities."
    )
    explanation: str


_ID = "The same in every check that finds these words, wherever they stand."


class _Marked(BaseModel):
    id: str = Field(default="", description=_ID)
    speaker: str | None = Field(default=None, description="Null for plain prose.")
    time: str | None = Field(default=None, description="As the conversation writes it.")
    correction: str | None = Field(default=None, description="Its id, if the verdict is yours.")


class CheckedFinding(_Marked, Finding):
    """A finding of `check`."""


class _Placed(_Marked):
    claim: str = Field(description="Its wording, to be read alone.")
    quote: str
    start: int = Field(ge=0, description="In Unicode code points, as Python counts.")
    end: int = Field(ge=0)


class CheckedClaim(VerdictOnClaim, _Placed):
    """A claim of the text, with its verdict. `text[start:end]` is always `quote`."""


class Unchecked(BaseModel):
    """A range of the text that one of the checks failed on."""

    check: Literal[Check, "stance"]
    start: int
    end: int
    cause: str


class SpansResult(PersuasionResult):
    """The persuasion in a text, with the places of its techniques."""

    findings: list[Finding] = Field(default_factory=list[Finding])


class Verdict(BaseModel):
    """A label for the whole document."""

    status: Literal[Status, "error"]
    label: str | None = Field(default=None, description="Null unless the status is 'ok'.")
    confidence: Probability | None = Field(
        default=None, description="Null for a document that was judged in parts."
    )
    confidence_source: ConfidenceSource | None = None
    explanation: str | None = None
    strategies: list[StrategyFinding] | None = Field(
        default=None, description="For disinformation: the analysis that the verdict rests on."
    )


class CheckResult(BaseModel):
    """Where a document goes wrong, and what could not be checked."""

    status: Literal["ok", "partial", "failed"] = Field(
        description="'partial' if anything is unchecked, and 'failed' if everything is."
    )
    text: str = Field(description="The text as it was analysed, which the offsets refer to.")
    checks: list[Check] = Field(description="What was looked for.")
    findings: list[CheckedFinding] = Field(description="In the order of the text.")
    claims: list[CheckedClaim] = Field(
        default_factory=list[CheckedClaim], description="Empty unless `checks` has 'claims'."
    )
    corrections: list[AppliedCorrection] = Field(
        default_factory=list[AppliedCorrection],
        description="Your verdicts that apply to this text, rejections included.",
    )
    disinformation: Verdict | None = Field(
        default=None, description="It judges rhetoric, and checks no facts."
    )
    stance: Verdict | None = Field(default=None, description="Null unless a topic was given.")
    unchecked: list[Unchecked]
    scheme: str
    model: str | None
    warnings: list[str] = Field(description="The caveats that a reader needs.")
    usage: Usage
    transcript: list[Round] | None = Field(default=None, description="Null unless asked for.")
