"""`hf:` models as LangChain chat models. Nothing here imports torch before the first call."""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables.config import ContextThreadPoolExecutor

from ...schemas.errors import InputError
from ...schemas.results import Message
from ..local.files import fingerprint
from ..scope import current_scope
from .base import Reply, Request, Settings, inner_call

_CHAT_TOKENS = 512


class EmbeddedChatModel(BaseChatModel):
    """A transformers model in this process. Concurrent calls share forward passes."""

    source: str
    temperature: float = 0
    max_tokens: int | None = None
    timeout: float | None = None
    top_p: float | None = None
    top_k: int | None = None

    @property
    def _llm_type(self) -> str:
        return "rhetograph-embedded"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        reply = self._reply(messages, stop, kwargs, lambda _: None)
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(reply.text, **_about(reply)))]
        )

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        drafts: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        closed = threading.Event()

        def on_text(draft: str) -> None:
            if closed.is_set():
                raise CancelledError
            # The last token may hold only part of a character.
            drafts.put(draft.rstrip("\ufffd"))

        sent = 0
        with ContextThreadPoolExecutor(1) as pool:
            future = pool.submit(self._reply, messages, stop, kwargs, on_text)
            future.add_done_callback(lambda _: drafts.put(None))
            try:
                while (draft := drafts.get()) is not None:
                    if len(draft) > sent and not stop:
                        yield ChatGenerationChunk(message=AIMessageChunk(content=draft[sent:]))
                        sent = len(draft)
            finally:
                closed.set()
        reply = future.result()
        yield ChatGenerationChunk(
            message=AIMessageChunk(content=reply.text[sent:], **_about(reply))
        )

    def _reply(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None,
        options: dict[str, Any],
        on_text: Callable[[str], None],
    ) -> Reply:
        from ..local.engine import engine_for
        from ..local.turn import Turn

        if not messages:
            raise InputError("There are no messages to answer.")
        settings = Settings(
            temperature=options.get("temperature", self.temperature),
            max_tokens=options.get("max_tokens", self.max_tokens),
            timeout=self.timeout,
            top_p=options.get("top_p", self.top_p),
            top_k=options.get("top_k", self.top_k),
        )
        chat = Request([_plain(message) for message in messages], None, settings, _CHAT_TOKENS)
        # Only a node's prompt fences its user's text, so only its beginning is safe to keep.
        request: Request | None = options.get("request")
        turn = Turn(
            engine_for(self.source), request or chat, keep_prefix=bool(request), on_text=on_text
        )
        reply = turn.reply()
        for ending in stop or ():
            if ending in reply.text:
                reply.text, reply.ending = reply.text.partition(ending)[0], "complete"
        return reply


class EmbeddedBackend:
    """Scores the labels itself, so its answer is always one of them."""

    def __init__(self, source: str) -> None:
        self.source, self.name = source, f"hf:{source}"

    @property
    def identity(self) -> str:
        folder = Path(self.source).expanduser()
        weights = fingerprint(folder) if folder.is_dir() else self.name
        return f"{weights} {os.environ.get('RHETOGRAPH_PRECISION', '')}"

    def chat_model(self, settings: Settings) -> BaseChatModel:
        return EmbeddedChatModel(
            source=self.source,
            temperature=settings.temperature,
            max_tokens=settings.max_tokens,
            timeout=settings.timeout,
            **settings.sampling,
        )

    def send(self, request: Request) -> Reply:
        messages = [(message["role"], message["content"]) for message in request.messages]
        with current_scope().gate.slot():
            message = self.chat_model(request.settings).invoke(
                messages, inner_call(), request=request, stream=False
            )
        return Reply.model_validate(message.response_metadata["reply"])


def _plain(message: BaseMessage) -> Message:
    roles: dict[str, Any] = {"system": "system", "ai": "assistant", "AIMessageChunk": "assistant"}
    return {"role": roles.get(message.type, "user"), "content": str(message.text)}


def _about(reply: Reply) -> dict[str, Any]:
    usage = reply.usage
    return {
        "response_metadata": {
            "finish_reason": "length" if reply.ending == "truncated" else "stop",
            "reply": reply.model_dump(),
        },
        "usage_metadata": {
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
            "input_token_details": {"cache_read": usage.cached_tokens},
        },
    }
