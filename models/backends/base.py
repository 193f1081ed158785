"""What every kind of model is asked, and what it gives back."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from pydantic import BaseModel

from ...schemas.results import Message, Usage
from ..form import Form

SERVER_TIMEOUT = 120.0

_REFUSED = (
    *("content_filter", "content_filtered", "refusal", "guardrail_intervened", "sensitive"),
    *("safety", "prohibited_content", "blocklist", "spii", "recitation", "image_safety"),
)
_TRUNCATED = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")


@dataclass(frozen=True)
class Settings:
    """How a model is to answer."""

    temperature: float = 0
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    timeout: float | None = None
    top_p: float | None = None
    top_k: int | None = None

    @property
    def sampling(self) -> dict[str, Any]:
        """`top_p` and `top_k`, where they are set."""
        cuts = {"top_p": self.top_p, "top_k": self.top_k}
        return {name: value for name, value in cuts.items() if value is not None}


@dataclass(frozen=True)
class Request:
    """One question. It wants free text if it has no form."""

    messages: list[Message]
    form: Form | None
    settings: Settings
    # The tokens that a brief answer needs: the cap in process, unless `max_tokens` is set.
    length: int


class Reply(BaseModel):
    """A model's raw reply."""

    text: str
    ending: Literal["complete", "truncated", "refused"] = "complete"
    usage: Usage
    # By label id, from a model that scored the labels itself.
    probabilities: dict[str, float] | None = None
    # OpenAI's `logprobs.content`, from a server that gave it.
    logprobs: list[Any] | None = None
    warnings: list[str] = []


class Backend(Protocol):
    """One kind of model."""

    @property
    def name(self) -> str:
        """What results call the model."""
        ...

    @property
    def identity(self) -> str:
        """What tells its replies from another model's or endpoint's. It never holds a key."""
        ...

    def chat_model(self, settings: Settings) -> BaseChatModel:
        """The LangChain model behind it."""
        ...

    def send(self, request: Request) -> Reply:
        """The reply to one request. Raises `ModelError`, or `InputError` if it is too long."""
        ...


def inner_call() -> RunnableConfig:
    """The config of a call that is traced, but kept out of a chat client's message stream."""
    return {"tags": [*ensure_config().get("tags", ()), "nostream"]}


def not_accepted(model: str, setting: str) -> str:
    """The warning for a setting that a model was asked without."""
    return f"{model} doesn't accept this {setting}, so it used its own."


def read_message(message: AIMessage) -> Reply:
    """The reply in a LangChain message, under any provider's words for how it ended."""
    metadata = message.response_metadata
    keys = ("finish_reason", "stop_reason", "done_reason", "stopReason")
    reason = next((str(metadata[key]).lower() for key in keys if metadata.get(key)), "")
    reason = reason or (metadata.get("incomplete_details") or {}).get("reason")
    refusal = message.additional_kwargs.get("refusal")
    ending = "complete"
    # Gemini blocks a prompt with no reply at all.
    blocked = (metadata.get("prompt_feedback") or {}).get("block_reason")
    if refusal or reason in _REFUSED or (blocked and not message.text):
        ending = "refused"
    elif reason in _TRUNCATED:
        ending = "truncated"
    tokens: Any = message.usage_metadata or {}
    usage = Usage(
        calls=1,
        input_tokens=tokens.get("input_tokens", 0),
        cached_tokens=tokens.get("input_token_details", {}).get("cache_read") or 0,
        # xAI counts reasoning only in the total, and bills it as output.
        output_tokens=max(
            tokens.get("output_tokens", 0),
            tokens.get("total_tokens", 0) - tokens.get("input_tokens", 0),
        ),
        cost_usd=None,
    )
    # A lone surrogate from a broken server would make the result impossible to save.
    text = str(message.text or refusal or "").encode(errors="replace").decode()
    return Reply(text=text, ending=ending, usage=usage)
