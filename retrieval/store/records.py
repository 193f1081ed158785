"""What a store holds. Each record is one line of its JSONL file."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints

from ...schemas.taxonomy import Taxonomy, taxonomy_named

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def digest(*parts: object) -> str:
    """A short, stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def wording(text: str) -> str:
    """The words of `text`, without case, spacing or punctuation: equal for two copies of a text."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.findall(r"\w+", folded)) or folded.strip()


def passage(text: str, topic: str | None = None, focus: Sequence[str] | None = None) -> str:
    """What is embedded for a text: the parts that are judged, after the topic of a stance."""
    judged = " ".join(focus) if focus else text
    return f"{topic}: {judged}" if topic else judged


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Example(Frozen):
    """A labelled text."""

    kind: Literal["example"] = "example"
    text: Words
    label: Words
    topic: Words | None = Field(default=None, description="What a stance is taken on.")
    focus: tuple[Words, ...] = Field(default=(), description="The parts that the label is about.")
    explanation: Words | None = None
    explained_by: str | None = Field(default=None, description="The model that explained it.")
    source: str | None = Field(default=None, description="Where the text and label come from.")

    @property
    def id(self) -> str:
        """The same for the same text, label, topic and focus, whatever their case and spacing."""
        parts = (self.text, self.label, self.topic or "", *self.focus)
        return digest(*(" ".join(part.casefold().split()) for part in parts))

    @property
    def passage(self) -> str:
        return passage(self.text, self.topic, self.focus)


class Lesson(Frozen):
    """Something written about a label, with what it was drawn from."""

    label: Words
    text: Words
    model: str | None = Field(default=None, description="The model that wrote it.")
    examples: tuple[str, ...] = Field(default=(), description="The ids of its source examples.")
    source: str | None = None

    @property
    def id(self) -> str:
        return digest(type(self).__name__, self.label, self.text)

    @property
    def passage(self) -> str:
        return self.text


class Pattern(Lesson):
    """A form that a fallacy takes: its function words and cue phrases, with placeholders."""

    kind: Literal["pattern"] = "pattern"


class Definition(Lesson):
    """A label's definition, summarized from its examples."""

    kind: Literal["definition"] = "definition"


class Guideline(Lesson):
    """Advice on telling a label from those it is mistaken for."""

    kind: Literal["guideline"] = "guideline"


class Calibration(Frozen):
    """Numbers fitted for one model and taxonomy on held-out rows."""

    kind: Literal["calibration"] = "calibration"
    model: str | None = Field(description="Null for the store's classifier alone.")
    taxonomy: str
    fingerprint: str = Field(description="The store's fingerprint at the time of the fit.")
    rows: int
    source: str | None = None
    values: dict[str, JsonValue]

    @property
    def id(self) -> str:
        return digest(self.kind, self.model, self.taxonomy)


Record = Example | Pattern | Definition | Guideline | Calibration
Kind = TypeVar("Kind", bound=Record)


class Header(Frozen):
    """The first line of a store."""

    kind: Literal["store"] = "store"
    format: int = 1
    embedder: str | None = None
    taxonomy: str | Taxonomy | None = Field(
        default=None, description="A built-in taxonomy's name, or a user's own in full."
    )

    def load_taxonomy(self) -> Taxonomy | None:
        return taxonomy_named(self.taxonomy) if isinstance(self.taxonomy, str) else self.taxonomy


class Explanation(Frozen):
    """An explanation that was written after its example was stored."""

    format: Literal[1] = 1
    example: str
    text: Words
    model: str
