"""What a set of weights says about itself: its base, its heads, and how it was made."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ...schemas.taxonomy import Taxonomy

FORMAT = 1
TASKS = ("fallacy", "persuasion", "disinformation", "stance")
OWN_LABELS = "labels"
"""The name of the head for a user's own labels. The other heads are named after their tasks."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Base(_Record):
    """The public model that the weights adapt."""

    source: str = Field(description="A repository on the Hugging Face Hub, or a folder.")
    revision: str = Field(pattern=r"^[0-9a-f]{40}$", description="A commit, or a folder's hash.")


class Layout(_Record):
    """How a text becomes the features that the heads read."""

    layers: int = Field(ge=1, description="How many of the base's layers are used.")
    pooling: Literal["mean", "classifier", "written"] = Field(
        description="The mean over the tokens; what the base's own classifier reads; or none, "
        "for a model that writes the label."
    )
    pooled_layers: int = Field(default=1, ge=1, description="The top layers, read side by side.")
    window: int = Field(ge=16, description="The most tokens in one pass.")
    context: int = Field(default=0, ge=0, description="The tokens read on each side of a focus.")


class Head(_Record):
    """One question that the weights answer."""

    name: str
    labels: tuple[str, ...] = Field(min_length=1)
    multi_label: bool = False
    thresholds: dict[str, float] = {}
    reads: Literal["text", "focus", "pair"] = "text"
    taxonomy: Taxonomy | None = None

    @model_validator(mode="after")
    def _has_thresholds(self) -> Self:
        if self.thresholds and set(self.thresholds) != set(self.labels):
            raise ValueError("thresholds: give one for each label")
        return self

    def choose(self, probabilities: Mapping[str, float]) -> list[str]:
        """The likeliest label, or with `multi_label` every one that reaches its threshold."""
        ranked = sorted(probabilities, key=lambda label: -probabilities[label])
        if self.multi_label:
            return [x for x in ranked if probabilities[x] >= self.thresholds.get(x, 0.5)]
        return ranked[:1]


class Source(_Record):
    """Rows that the weights were trained on."""

    name: str
    trained: int
    held_out: int
    credit: str = ""
    licence: str = ""


class Manifest(_Record):
    """The contents of `manifest.json`. It holds no text of any row."""

    format: int = FORMAT
    created: str
    base: Base
    layout: Layout
    heads: tuple[Head, ...] = Field(min_length=1)
    sha256: str = Field(description="Of the tensors' file.")
    sources: tuple[Source, ...] = ()
    settings: dict[str, Any] = {}
    scores: dict[str, Any] = Field(default={}, description="On held-out rows, by head.")
    warnings: tuple[str, ...] = ()
