"""The options of the graphs that use a store."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ..home import is_name
from .base import FallacyOptions, Options, StanceOptions, sampling_top_k_field

Retriever = Literal["embedding", "cross_encoder", "masked", "syntax"]


def _named(store: str | None) -> str | None:
    if store and not is_name(store):
        raise ValueError("a call can only name a store. Give a folder to example_store or --store")
    return store or None


class StoreOptions(Options):
    store: Annotated[str | None, AfterValidator(_named)] = Field(
        default=None,
        description="The name of a store. By default the one given to build(), else 'starter'.",
    )


class ExampleOptions(StoreOptions):
    """The options of every graph that shows stored examples."""

    exclude_own_text: bool = Field(
        default=False, description="Never show a stored copy of the text that is being judged."
    )
    seed: int = Field(default=0, description="Fixes every random choice and order of examples.")


class RetrievalOptions(ExampleOptions):
    retriever: Retriever = Field(
        default="embedding",
        description="embedding: nearest by cosine. cross_encoder: a shortlist of those, reranked. "
        "masked: nearest in form, with content words replaced. syntax: nearest in grammar, "
        "by the dependency tree.",
    )


def _explanations(default: bool) -> bool:
    return Field(
        default=default,
        description="Show each example's explanation. One that is missing is written, and kept.",
    )


class LearnedOptions(StoreOptions, FallacyOptions):
    pass


class PatternsOptions(LearnedOptions):
    fixed_templates: bool = Field(
        default=False,
        description="Show the templates of fallacy_templates in place of the store's patterns.",
    )


class PatternMatchOptions(PatternsOptions):
    top_k: int = Field(default=1, ge=1, le=5, description="How many patterns the model ranks.")  # pyright: ignore[reportIncompatibleVariableOverride]
    sampling_top_k: int | None = sampling_top_k_field()

    @property
    def sampled_tokens(self) -> int | None:
        return self.sampling_top_k


class FewShotOptions(ExampleOptions, FallacyOptions):
    shots: int = Field(default=1, ge=1, le=10, description="The examples shown of each label.")
    example_explanations: bool = _explanations(False)


class DynamicOptions(RetrievalOptions, FallacyOptions):
    example_explanations: bool = _explanations(False)


class DynamicPatternsOptions(DynamicOptions, PatternsOptions):
    example_explanations: bool = _explanations(True)


class DynamicStanceOptions(RetrievalOptions, StanceOptions):
    pass
