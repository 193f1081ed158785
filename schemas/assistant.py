"""What the chat assistant takes and returns."""

from typing import Annotated, Any, Literal

from langchain_core.messages import AnyMessage
from pydantic import BaseModel, Field, PlainValidator, WithJsonSchema

from .corrections import CorrectionsName, corrections_field
from .evidence import EvidenceOptions
from .options.base import ModelOptions, TaxonomyOption, taxonomy_field
from .options.encoder import Engine, engine_field
from .options.store import StoreOptions
from .results import Round, Usage

MAX_SYSTEM_CHARACTERS = 100_000
MAX_HISTORY_CHARACTERS = 1_000_000


def _objects(value: Any) -> tuple[Any, ...] | None:
    # A remote caller sends JSON, so this keeps it from naming code to run.
    if value is None:
        return None
    if not isinstance(value, list | tuple) or not all(
        callable(each) or hasattr(each, "invoke") for each in value
    ):
        raise ValueError("give a list of LangChain tools, retrievers or functions, from Python")
    return tuple(value)


class AssistantInput(BaseModel):
    """The new messages of a conversation."""

    messages: list[AnyMessage] = Field(
        description="The last one is the user's. A thread's system messages have at most "
        f"{MAX_SYSTEM_CHARACTERS:,} characters together."
    )


class AssistantOptions(EvidenceOptions, StoreOptions, ModelOptions):
    """The options of `assistant`."""

    tools: Annotated[
        tuple[Any, ...] | None, PlainValidator(_objects), WithJsonSchema({"type": "null"})
    ] = Field(
        default=None,
        description="Search tools or retrievers to look facts up with, from Python only. By "
        "default those that RHETOGRAPH_TOOLS names.",
    )
    tool_calling: Literal["auto", "off"] = Field(
        default="auto",
        description="'auto' lets a model call the tools if it can. With 'off', or if it can't, "
        "it picks one from a list of labels.",
    )
    max_steps: int = Field(
        default=4, ge=1, le=20, description="The most rounds of tool calls for one message."
    )
    max_history: int = Field(
        default=8000,
        ge=0,
        le=MAX_HISTORY_CHARACTERS,
        description="How many characters of earlier turns the model sees. The thread keeps all.",
    )
    taxonomy: TaxonomyOption = taxonomy_field()
    engine: Engine = engine_field()
    corrections: CorrectionsName = corrections_field()


class AssistantResult(BaseModel):
    """The whole conversation, and an account of its last turn."""

    messages: list[AnyMessage]
    warnings: list[str] = Field(description="The caveats of the last turn.")
    usage: Usage = Field(description="What the last turn used, with its analyses.")
    transcript: list[Round] | None = Field(default=None, description="Null unless asked for.")
