"""The input, options and result of `learn_patterns`."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from .inputs import FallacyInput
from .options.base import LISTED, ModelOption, ModelOptions, TaxonomyOption
from .options.store import StoreOptions
from .results import Round, Status, Usage


class DevRow(FallacyInput):
    """A labelled text to score patterns on."""

    label: str


class LearnInput(BaseModel):
    """What to learn from a store's examples."""

    labels: Annotated[list[str] | None, LISTED] = Field(
        default=None, description="The fallacies to learn. By default all that have examples."
    )
    dev: list[DevRow] | None = Field(
        default=None, description="Rows to choose the patterns on, in place of held-out examples."
    )


class LearnOptions(StoreOptions, ModelOptions):
    taxonomy: TaxonomyOption | None = Field(
        default=None, description="The labels to learn under. By default the store's taxonomy."
    )
    explanation_model: ModelOption = Field(
        default=None, description="The model that explains the examples. By default, 'model'."
    )
    per_class: Annotated[int, Field(ge=2)] | Literal["all"] = Field(
        default=15, description="The varied examples of each label to learn from, or 'all'."
    )
    held_out: int = Field(
        default=5,
        ge=0,
        le=100,
        description="The examples of each label that are kept back to score the candidates, up to "
        "a third of them.",
    )
    candidates: int = Field(default=2, ge=1, le=8, description="The sets of patterns to compare.")
    cluster: bool = Field(
        default=True, description="Ask for patterns of each kind of example, not of all at once."
    )
    pattern_style: Literal["template", "structural"] = Field(
        default="template",
        description="template: one sentence with placeholders. structural: also cue phrases, "
        "loaded terms and rhetorical devices.",
    )
    show_definitions: bool = Field(
        default=True, description="Show the label's definition to the model that explains."
    )
    guideline_style: Literal["brief", "full"] = Field(
        default="brief",
        description="brief: two or three sentences, from up to 8 mistakes. full: a whole guide, "
        "from all of them.",
    )
    seed: int = Field(default=0, description="Fixes every random choice of examples.")


class Learned(BaseModel):
    """A pattern, definition or guideline."""

    label: str
    text: str
    model: str
    examples: list[str] = Field(description="The ids of the examples that the model was shown.")


class Candidate(BaseModel):
    """How one set of patterns did on the held-out examples."""

    rows: int
    correct: int
    kept: bool


class LearnResult(BaseModel):
    """What was learned. The graph only returns it, and `learn` puts it in the store."""

    status: Status = Field(description="'unparsed' if the model gave no usable pattern at all.")
    patterns: list[Learned] = []
    definitions: list[Learned] = []
    guidelines: list[Learned] = []
    candidates: list[Candidate] = []
    scheme: str
    model: str | None
    warnings: list[str]
    usage: Usage
    transcript: list[Round] | None = None
