"""What goes into a check of a whole document, and what comes out."""

from typing import Literal

from pydantic import BaseModel, Field

MAX_DOCUMENT_CHARACTERS = 200_000

RHETORIC_ONLY = (
    "The disinformation verdict judges rhetoric and checks no facts: a calm lie can pass, and "
    "a heated truth can be flagged."
)

Check = Literal["fallacy", "persuasion", "disinformation"]


class Finding(BaseModel):
    """One place in a text. `text[start:end]` is always `quote`."""

    kind: Literal["fallacy", "persuasion"]
    label: str = Field(description="The id of the fallacy or of the persuasion technique.")
    name: str = Field(description="The label's name, for display.")
    quote: str
    start: int = Field(ge=0, description="In Unicode code points, as Python counts.")
    end: int = Field(ge=0)
    confidence: float | None = Field(default=None, ge=0, le=1)
    explanation: str


class Unchecked(BaseModel):
    """A range of the text that one of the checks failed on."""

    check: Check | Literal["stance"]
    start: int
    end: int
    cause: str
