"""A `provider:name` model, through LangChain's `init_chat_model`."""

import json
from functools import lru_cache
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from ...schemas.errors import InputError, ModelError
from .asking import Asker
from .base import Reply, Request, Settings, inner_call
from .faults import ATTEMPTS, redact
from .plain import call_options
from .providers import PROVIDERS, install_command, keywords

# Ollama's default window, past which it drops the start of a prompt and says nothing.
_OLLAMA_WINDOW = 4096


class ProviderBackend:
    """Asks in plain text, with only the settings that the model takes."""

    def __init__(self, name: str) -> None:
        self.name = self.identity = name
        self._provider = name.partition(":")[0]
        chat = _initialised(name, "{}")
        # Given a setting that it lacks, one provider's class ignores it and another's fails.
        lacking = {each for each in ("top_p", "top_k") if each not in type(chat).model_fields}
        if (chat.profile or {}).get("temperature") is False:
            lacking |= {"temperature", "top_p", "top_k"}
        self._asker = Asker(name, name, frozenset(lacking))

    def chat_model(self, settings: Settings) -> BaseChatModel:
        wanted = self._parameters(settings, self._asker.rejected, ATTEMPTS - 1)
        return _initialised(self.name, json.dumps(wanted))

    def send(self, request: Request) -> Reply:
        def post(turns: list[tuple[str, str]], parameters: dict[str, Any]) -> AIMessage:
            chat = _initialised(self.name, json.dumps(parameters | self._window(request)))
            return chat.invoke(turns, inner_call(), **call_options(chat))

        # The SDK's own retries are off, or they would multiply with ours.
        return self._asker.ask(request, lambda no: self._parameters(request.settings, no, 0), post)[
            0
        ]

    def _parameters(self, settings: Settings, no: frozenset[str], retries: int) -> dict[str, Any]:
        wanted = keywords(self._provider, settings, retries)
        return {name: value for name, value in wanted.items() if name not in no}

    def _window(self, request: Request) -> dict[str, int]:
        """Room for the whole prompt, in powers of two, since Ollama reloads at every change."""
        size = sum(len(message["content"].encode()) for message in request.messages)
        tokens = size // 3 + (request.settings.max_tokens or request.length)
        if self._provider != "ollama" or tokens <= _OLLAMA_WINDOW:
            return {}
        return {"num_ctx": 1 << tokens.bit_length()}


@lru_cache(maxsize=32)
def _initialised(name: str, parameters: str) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    provider, _, model = name.partition(":")
    try:
        return init_chat_model(model, model_provider=provider, **json.loads(parameters))
    except ImportError as error:
        cure = f"Run: {command}" if (command := install_command(provider)) else error
        raise InputError(f"The provider of {name} isn't installed. {cure}") from None
    except Exception as error:
        detail = redact(str(error))
        if "Unsupported" in detail and "provider" in detail:
            raise InputError(
                f"Unknown model provider {provider!r} in {name!r}. Use 'hf:REPO', or one of "
                f"{', '.join(PROVIDERS)}, or another provider of LangChain's init_chat_model."
            ) from None
        raise ModelError(f"{name} couldn't be set up: {detail[:400]}") from None
