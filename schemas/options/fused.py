"""The options of the store's classifier, alone and fused with a model."""

from pydantic import Field

from .base import FallacyOptions, TaxonomyOption, taxonomy_field
from .store import StoreOptions


class ClassifierOptions(StoreOptions):
    taxonomy: TaxonomyOption = taxonomy_field()
    explain: bool = Field(default=False, description="Also give the grounds for the label.")
    min_confidence: float = Field(
        default=0, ge=0, le=1, description="Abstain when the confidence is under this."
    )
    exclude_own_text: bool = Field(
        default=False, description="Judge as if the store held no copy of the text."
    )


class FusedOptions(FallacyOptions, ClassifierOptions):
    shortlist: int | None = Field(
        default=None,
        ge=0,
        le=25,
        description="For how many of the store's likeliest labels the model is shown patterns and "
        "the nearest example. By default 5, and none for a small hf: model.",
    )
    cascade: bool = Field(default=False, description="Skip the model when the store is sure.")
    cascade_confidence: float = Field(
        default=0.9, ge=0, le=1, description="The store's probability that counts as sure."
    )
