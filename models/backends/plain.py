"""A user's own LangChain chat model, asked in plain text."""

import hashlib
import uuid
import weakref
from typing import Any

from langchain_core.language_models import BaseChatModel

from ...schemas.errors import RhetographError
from ...schemas.results import Usage
from ..scope import current_scope
from .base import Reply, Request, Settings, inner_call, read_message
from .faults import explain, is_filtered

_nonces: dict[int, str] = {}


class PlainBackend:
    """Sends the conversation and reads the text. Retries are the model's own business."""

    def __init__(self, name: str, chat: BaseChatModel) -> None:
        self.name, self.identity, self._chat = name, _identity(chat), chat

    def chat_model(self, settings: Settings) -> BaseChatModel:
        return self._chat

    def send(self, request: Request) -> Reply:
        chat = self.chat_model(request.settings)
        messages = [(message["role"], message["content"]) for message in request.messages]
        with current_scope().gate.slot():
            try:
                return read_message(chat.invoke(messages, inner_call(), **call_options(chat)))
            except RhetographError:
                raise
            except Exception as error:
                if is_filtered(error):
                    return Reply(text="", ending="refused", usage=Usage(calls=1))
                raise explain(error, self.name) from None


def given(chat: BaseChatModel) -> PlainBackend:
    """A user's own chat model, with the settings that it already has."""
    names = (getattr(chat, key, None) for key in ("model_name", "model", "model_id"))
    name = next((name for name in names if isinstance(name, str) and name), None)
    provider = type(chat).__name__.removeprefix("Chat").lower()
    return PlainBackend(f"{provider}:{name}" if name else type(chat).__name__, chat)


def _identity(chat: BaseChatModel) -> str:
    """Its settings where LangChain can write them out, else a mark of this one object."""
    if chat.is_lc_serializable():
        settings: Any = chat.to_json()
        described = repr((settings["id"], sorted(settings.get("kwargs", {}).items())))
        return hashlib.sha256(described.encode()).hexdigest()
    if id(chat) not in _nonces:
        weakref.finalize(chat, _nonces.pop, id(chat), None)
    return _nonces.setdefault(id(chat), uuid.uuid4().hex)


def call_options(chat: BaseChatModel) -> dict[str, Any]:
    # A Hugging Face pipeline echoes the prompt, whose list of labels would be read as the answer.
    wraps_pipeline = type(getattr(chat, "llm", None)).__name__ == "HuggingFacePipeline"
    return {"skip_prompt": True} if wraps_pipeline else {}
