"""What each task takes."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

MAX_TEXT_CHARACTERS = 100_000
MAX_TOPIC_CHARACTERS = 2_000


def text_of_at_most(limit: int) -> AfterValidator:
    """The check for a user's text: not blank, valid Unicode, and no longer than `limit`."""

    def check(text: str) -> str:
        if len(text) > limit:
            raise ValueError(
                f"it is too long, at {len(text):,} characters against a limit of {limit:,}. "
                "Split it into parts"
            )
        if not text.strip(" \t\r\n\ufeff\u200b\0").strip():
            raise ValueError("it is empty")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise ValueError(
                f"character {error.start + 1} is not valid Unicode. Save the text as UTF-8"
            ) from None
        return text

    return AfterValidator(check)


def blank_as_missing(value: Any) -> Any:
    # Forms and spreadsheets send an unfilled field as an empty string.
    return None if isinstance(value, str) and not value.strip() else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) and value.strip() else blank_as_missing(value) or None


Text = Annotated[str, text_of_at_most(MAX_TEXT_CHARACTERS)]
Subject = Annotated[
    Annotated[str, text_of_at_most(MAX_TOPIC_CHARACTERS)] | None, BeforeValidator(blank_as_missing)
]


class TextInput(BaseModel):
    """A text to analyse."""

    text: Text = Field(
        description=f"The text to analyse, of at most {MAX_TEXT_CHARACTERS:,} characters."
    )


class FallacyInput(TextInput):
    """A text that may hold a fallacy."""

    focus: Annotated[list[Text] | None, BeforeValidator(_as_list)] = Field(
        default=None,
        description="The parts to judge, quoted exactly. The rest of the text is their context.",
    )

    @model_validator(mode="after")
    def _focus_is_quoted(self) -> Self:
        if len(self.focus or ()) > 1000 or sum(map(len, self.focus or ())) > MAX_TEXT_CHARACTERS:
            raise ValueError(
                f"focus has at most 1,000 parts, of {MAX_TEXT_CHARACTERS:,} characters together"
            )
        for number, part in enumerate(self.focus or (), 1):
            if part not in self.text:
                raise ValueError(f"focus part {number} is not in the text. Quote it exactly")
        return self


class ClassifyInput(FallacyInput):
    """A text to label."""

    thesis: Subject = Field(
        default=None, description="For weights that were trained on pairs: the other text."
    )


class StanceInput(TextInput):
    """A text, and what it may be for or against."""

    topic: Subject = Field(
        default=None, description="What the debate is about, such as 'school uniforms'."
    )
    thesis: Subject = Field(
        default=None, description="The claim in dispute, such as 'Schools should require uniforms'."
    )

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if self.topic is None and self.thesis is None:
            raise ValueError("a stance needs a topic or a thesis. Give one of them")
        return self
