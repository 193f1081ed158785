"""A user's own verdict on some words."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from .home import is_name

Kind = Literal["fallacy", "persuasion", "claim", "disinformation", "stance"]
Action = Literal["reject", "relabel", "add"]

YOURS = "This is your own verdict."


def _named(name: str | None) -> str | None:
    if name and not is_name(name):
        raise ValueError("a name has up to 64 letters, digits, '-' and '_'")
    return name or None


CorrectionsName = Annotated[str | None, AfterValidator(_named)]


def corrections_field() -> Any:
    return Field(default=None, description="The name of a store of your own verdicts, which win.")


class Correction(BaseModel):
    """It holds wherever these words stand, whatever their case and punctuation."""

    model_config = ConfigDict(frozen=True)

    id: str
    action: Action
    kind: Kind
    quote: str = Field(max_length=200_000)
    label: str | None = Field(description="The right label. Null for a rejection.")
    was: str | None = Field(default=None, description="The label that was wrong.")
    topic: str | None = Field(default=None, max_length=2000, description="Of a stance.")
    note: str = Field(default="", max_length=2000)
    created: str


class AppliedCorrection(Correction):
    """A correction at its place in a checked text. `text[start:end]` is always `quote`."""

    start: int
    end: int
