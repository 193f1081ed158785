"""The options that graphs share. A graph's options are its typed runtime context."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from ..errors import InputError, invalid, unknown
from ..home import is_name
from ..inputs import blank_as_missing, text_of_at_most
from ..taxonomy import BUILT_IN, Taxonomy, taxonomy_named

MOST_LISTED = 2000


def _model(value: Any) -> Any:
    if isinstance(value, dict | list | tuple | int | float):
        raise ValueError("give a name such as 'openai:NAME' or 'hf:REPO', or a chat model")
    if isinstance(value, str) and len(value) > 2000:
        raise ValueError("a model's name has at most 2,000 characters")
    return value or None if isinstance(value, str) else value


def _taxonomy(value: Any) -> Taxonomy:
    if isinstance(value, Taxonomy):
        return value
    if isinstance(value, str) and is_name(value):
        return taxonomy_named(value)
    raise ValueError("a call can only name a taxonomy. Give a file to build() or to --taxonomy")


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(values) > MOST_LISTED:
        raise ValueError(f"it lists more than {MOST_LISTED:,}")
    if any(value in values[:index] for index, value in enumerate(values)):
        raise ValueError("it lists the same entry twice")
    return values


# A sequence may also be given as one comma-separated string, as on a command line.
LISTED = BeforeValidator(_listed)
DISTINCT = AfterValidator(_distinct)

# A caller in Python may give objects. A remote caller, who sends JSON, can only give names.
ModelOption = Annotated[Any, PlainValidator(_model), WithJsonSchema({"type": ["string", "null"]})]
TaxonomyOption = Annotated[
    Taxonomy,
    PlainValidator(_taxonomy),
    WithJsonSchema({"type": "string", "examples": list(BUILT_IN)}),
]
MAX_INSTRUCTIONS_CHARACTERS = 10_000
Instructions = Annotated[
    Annotated[str, text_of_at_most(MAX_INSTRUCTIONS_CHARACTERS)] | None,
    BeforeValidator(blank_as_missing),
]
Genre = Literal["general", "qa", "debate", "news", "comment"]
StanceLabel = Literal["for", "against", "no_argument"]
StancePrompt = Literal["p1", "p2", "p3", "p4"]


def taxonomy_field() -> Any:
    """The `taxonomy` option: given by name, and a `Taxonomy` once validated."""
    return Field(
        default="general",
        validate_default=True,
        description=f"The labels to choose from: {', '.join(BUILT_IN)}, or one of your own.",
    )


def sampling_top_k_field() -> Any:
    return Field(
        default=None, ge=1, le=1_000_000, description="Sample from this many likeliest tokens."
    )


class Options(BaseModel):
    """The base of every graph's options. An unknown or invalid one raises `InputError`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="wrap")
    @classmethod
    def _explain_faults(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(values, dict):
            for name in values:
                if name not in cls.model_fields:
                    raise unknown("option", name, cls.model_fields)
                if isinstance(values[name], list | tuple) and len(values[name]) > MOST_LISTED:
                    raise InputError(f"Invalid option: {name}: it lists more than {MOST_LISTED:,}.")
        try:
            return validate(values)
        except ValidationError as error:
            raise invalid("option", error) from None


class ModelOptions(Options):
    """The options of every graph that asks a model."""

    model: ModelOption = Field(
        default=None,
        description="'openai:NAME', 'hf:REPO' or another 'provider:name'. By default "
        "RHETOGRAPH_MODEL, else the embedded model.",
    )
    temperature: float = Field(
        default=0, ge=0, le=2, description="The sampling temperature. 0 gives the likeliest answer."
    )
    max_tokens: int | None = Field(
        default=None,
        ge=1,
        le=10_000_000,
        description="The most tokens in one reply. By default each round has a short cap on an "
        "hf: model, and none on a server.",
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = Field(
        default=None, description="How long a hosted reasoning model thinks."
    )
    timeout: float | None = Field(
        default=None,
        gt=0,
        le=604_800,
        description="Seconds to wait for one reply. By default 120 on a server, and no limit on "
        "an hf: model.",
    )
    transcript: bool = Field(default=False, description="Return every round's prompt and reply.")
    instructions: Instructions = Field(
        default=None,
        description=f"Plain text that is added to the system message, of at most "
        f"{MAX_INSTRUCTIONS_CHARACTERS:,} characters.",
    )
    top_p: float | None = Field(
        default=None, gt=0, le=1, description="Sample from the likeliest tokens, up to this share."
    )
    top_k: int | None = sampling_top_k_field()

    @property
    def sampled_tokens(self) -> int | None:
        """The sampler's top k, whatever the graph calls that option."""
        return self.top_k


class ClassifyOptions(ModelOptions):
    """The options of every graph that gives a label."""

    explain: bool = Field(default=False, description="Also give a sentence or two of reasons.")
    ask_certainty: bool = Field(
        default=False,
        description="Ask the model how sure it is, which gives a 'stated' confidence on any model.",
    )


class FallacyOptions(ClassifyOptions):
    """The options of the fallacy graphs."""

    taxonomy: TaxonomyOption = taxonomy_field()
    genre: Genre = Field(
        default="general",
        description="The kind of text. It names the input in the prompts and sets the warm-up.",
    )
    inline_focus: bool = Field(
        default=False, description="Mark the focus inside the text, instead of quoting it apart."
    )
    free_answers: bool = Field(
        default=False,
        description="Don't hold the model to the labels, or ask again. An answer outside the list "
        "is then 'unparsed', and there are no probabilities.",
    )


class StanceOptions(ClassifyOptions):
    """The options of the stance graphs."""

    allow_no_argument: bool = Field(
        default=True, description="Offer 'no_argument' as a label. Turn it off for two-way data."
    )
    bare_claims: bool = Field(
        default=True,
        description="Tell the model that a bare claim counts as an argument. The paper doesn't.",
    )
