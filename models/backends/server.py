"""`openai:` models: OpenAI itself, or any compatible server."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr, SecretStr

from ...schemas.errors import InputError, ModelError
from .asking import Asker
from .base import SERVER_TIMEOUT, Reply, Request, Settings, inner_call
from .faults import ATTEMPTS, redact
from .waiting import within

_LISTING_SECONDS = 3.0
_OPENAI = "https://api.openai.com/v1"


class ServerChatModel(ChatOpenAI):
    """What `load_model` gives for `openai:`. Handed to `build`, it acts as its name would."""

    _backend: "ServerBackend | None" = PrivateAttr(default=None)

    @property
    def backend(self) -> "ServerBackend | None":
        return self._backend

    def served_by(self, backend: "ServerBackend") -> "ServerChatModel":
        self._backend = backend
        return self


class ServerBackend:
    """Asks with a JSON schema and logprobs, and remembers what the server rejects."""

    def __init__(self, model: str, base_url: str | None, key: str | None) -> None:
        self.name = f"openai:{model}"
        if not key and not base_url:
            raise ModelError(
                f"{self.name} needs an API key. Set OPENAI_API_KEY, or set OPENAI_BASE_URL to "
                "a compatible server.",
                "key",
            )
        if base_url and not re.match(r"https?://[^/\s]", base_url):
            raise InputError("OPENAI_BASE_URL must be a URL such as http://localhost:8000/v1.")
        self._base_url = base_url or _OPENAI
        self._is_openai = urlsplit(self._base_url).hostname == urlsplit(_OPENAI).hostname
        self._model, self._key = model, SecretStr((key or "none").strip())
        self.identity = f"{self.name} at {redact(self._base_url).partition('?')[0]}"
        # OpenAI itself has no top_k, though many compatible servers do.
        lacking = frozenset[str]({"top_k"} if self._is_openai else ())
        self._asker = Asker(self.name, self.identity, lacking)
        # The SDK's own retries are off, or they would multiply with ours.
        self._chat = self._client(max_retries=0, disable_streaming=True)

    def chat_model(self, settings: Settings) -> BaseChatModel:
        return self._client(
            max_retries=ATTEMPTS - 1,
            timeout=settings.timeout or SERVER_TIMEOUT,
            extra_body=self._parameters(Request([], None, settings, 0), self._asker.rejected)
            or None,
        ).served_by(self)

    def send(self, request: Request) -> Reply:
        def post(turns: list[tuple[str, str]], parameters: dict[str, Any]) -> AIMessage:
            # In `extra_body` a schema is only sent. LangChain would also parse it, and raise.
            seconds = request.settings.timeout or SERVER_TIMEOUT
            return self._chat.invoke(turns, inner_call(), extra_body=parameters, timeout=seconds)

        reply, message = self._asker.ask(request, lambda no: self._parameters(request, no), post)
        logprobs: Any = message.response_metadata.get("logprobs")
        content = logprobs.get("content") if isinstance(logprobs, dict) else None
        reply.logprobs = content if isinstance(content, list) else None
        return reply

    def serving(self) -> str | None:
        """What the server says is behind the name. llama.cpp answers to any name at all."""
        if self._is_openai:
            return None
        client: Any = self._chat.root_client
        # A server needn't list its models.
        with suppress(Exception):
            (page,) = within(
                _LISTING_SECONDS, lambda: [client.models.list(timeout=_LISTING_SECONDS)]
            )
            models = [each.to_dict() for each in page.data]
            meant = [each for each in models if each["id"] == self._model] or models
            marks = [[each["id"], each.get("root"), each.get("meta")] for each in meant]
            # A router's long list changes by the day, and says nothing of this name.
            return json.dumps(marks, sort_keys=True) if len(marks) == 1 else None
        return None

    def _client(self, **settings: Any) -> ServerChatModel:
        return ServerChatModel(
            model=self._model,
            base_url=self._base_url,
            api_key=self._key,
            use_responses_api=False,
            stream_usage=True,
            **settings,
        )

    def _parameters(self, request: Request, rejected: frozenset[str]) -> dict[str, Any]:
        settings, form = request.settings, request.form
        wanted: dict[str, Any] = {
            "temperature": settings.temperature,
            **settings.sampling,
            "reasoning_effort": settings.reasoning_effort,
            "max_completion_tokens": settings.max_tokens,
            # Ollama knows only the older name, which OpenAI's reasoning models refuse.
            "max_tokens": None if self._is_openai else settings.max_tokens,
        }
        if form:
            schema = {"name": "answer", "strict": True, "schema": _uncapped(form.schema())}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
            if form.choices and "logprobs" not in rejected:
                wanted |= {"logprobs": True, "top_logprobs": 20}
        return {k: v for k, v in wanted.items() if v is not None and k not in rejected}


def _uncapped(schema: Any) -> Any:
    """`schema` without its length caps, at which a server would cut a sentence off unannounced."""
    if not isinstance(schema, dict):
        return schema
    return {key: _uncapped(value) for key, value in schema.items() if key != "maxLength"}
