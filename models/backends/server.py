"""`openai:` models: OpenAI itself, or any compatible server."""

import re
import time
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr, SecretStr

from ...schemas.errors import InputError, ModelError
from ...schemas.results import Usage
from ..scope import current_scope
from .base import SERVER_TIMEOUT, Reply, Request, Settings, inner_call, not_accepted, read_message
from .faults import ATTEMPTS, complaint, explain, is_filtered, redact, retry_wait, status_of

# The parameters that we can do without, and the words by which a server's complaint names each.
_OPTIONAL = {
    "top_logprobs": r"top_logprobs",
    "logprobs": r"log_?probs",
    "response_format": r"response.format|schema|grammar|structured.output|guided",
    "top_k": r"top.k\b",
    "top_p": r"top.p\b",
    "temperature": r"temperature",
    "max_completion_tokens": r"max_completion_tokens.{0,40}(?:support|permit|unknown)"
    r"|(?:unsupported|unrecognized|unknown|unexpected|extra).{0,60}max_completion_tokens",
    "max_tokens": r"(?:unsupported|unrecognized|unknown|unexpected|extra).{0,60}max_tokens",
    "reasoning_effort": r"reasoning.effort",
}
# Tried without, when a server turns a request down and doesn't say why.
_SUSPECTS = frozenset({"top_logprobs", "logprobs", "response_format"})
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
        self._rejected = frozenset[str]({"top_k"} if self._is_openai else ())
        # The SDK's own retries are off, or they would multiply with ours.
        self._chat = self._client(max_retries=0, disable_streaming=True)

    def chat_model(self, settings: Settings) -> BaseChatModel:
        return self._client(
            max_retries=ATTEMPTS - 1,
            timeout=settings.timeout or SERVER_TIMEOUT,
            extra_body=self._parameters(Request([], None, settings, 0), self._rejected) or None,
        ).served_by(self)

    def send(self, request: Request) -> Reply:
        rejected, failures = self._rejected, 0
        while True:
            with current_scope().gate.slot():
                parameters = self._parameters(request, rejected | self._rejected)
                try:
                    message = self._post(request, parameters)
                    break
                except Exception as error:
                    if is_filtered(error):
                        return Reply(text="", ending="refused", usage=Usage(calls=1))
                    fault = explain(error, self.identity)
                    if blamed := _blamed(error, fault, parameters):
                        rejected |= blamed
                        continue
                    failures += 1
                    wait = retry_wait(error, fault, failures)
            if wait is None:
                # Raised out here to carry no cause, whose text may quote the key.
                raise fault
            time.sleep(wait)
        # Only now is it known that leaving these out was the cure.
        self._rejected |= rejected
        reply = read_message(message)
        logprobs: Any = message.response_metadata.get("logprobs")
        content = logprobs.get("content") if isinstance(logprobs, dict) else None
        reply.logprobs = content if isinstance(content, list) else None
        reply.warnings = self._warnings(request, reply)
        return reply

    def _client(self, **settings: Any) -> ServerChatModel:
        return ServerChatModel(
            model=self._model,
            base_url=self._base_url,
            api_key=self._key,
            use_responses_api=False,
            stream_usage=True,
            **settings,
        )

    def _post(self, request: Request, parameters: dict[str, Any]) -> AIMessage:
        # In `extra_body` a schema is only sent. LangChain would also parse the reply, and raise.
        return self._chat.invoke(
            [(message["role"], message["content"]) for message in request.messages],
            inner_call(),
            extra_body=parameters,
            timeout=request.settings.timeout or SERVER_TIMEOUT,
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

    def _warnings(self, request: Request, reply: Reply) -> list[str]:
        warnings = [
            not_accepted(self.name, name)
            for name in ("temperature", "top_p", "top_k", "reasoning_effort")
            if name in self._rejected and getattr(request.settings, name) is not None
        ]
        # No tokenizer packs prose this tightly, so the server has dropped part of the prompt.
        read = reply.usage.input_tokens
        if read >= 1000 and sum(len(m["content"].split()) for m in request.messages) > read:
            warnings.append(
                f"The server read only {read:,} tokens of a longer prompt. Raise its context "
                "window (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        return warnings


def _blamed(
    error: Exception, fault: InputError | ModelError, parameters: dict[str, Any]
) -> frozenset[str]:
    """The parameters to leave out after this error, if that may help."""
    status = status_of(error)
    hopeless = isinstance(fault, InputError) or fault.cause == "quota"
    if hopeless or status not in (400, 403, 422, 500, 501):
        return frozenset()
    for name, words in _OPTIONAL.items():
        if name in parameters and re.search(words, complaint(error), re.I):
            return frozenset({name})
    return _SUSPECTS.intersection(parameters) if status in (400, 422) else frozenset()


def _uncapped(schema: Any) -> Any:
    """`schema` without its length caps, at which a server would cut a sentence off unannounced."""
    if not isinstance(schema, dict):
        return schema
    return {key: _uncapped(value) for key, value in schema.items() if key != "maxLength"}
