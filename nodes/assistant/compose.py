"""The assistant's message, put together from vetted parts and streamed as it is."""

import json
import re
import uuid
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessage, AIMessageChunk, ToolCall
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult

from ...schemas.assistant import AssistantOptions
from ..core.run import Run
from .closing import closing, is_muted, opening
from .facts import Facts
from .grounding import Grounds
from .streamed_reply import StreamedReply
from .summaries import inert

_LEFT_OUT = "I left out a remark that the analysis doesn't support."
_NO_ANSWER = "The model gave no answer. Try asking in other words."
_CUT_OFF = "The answer was cut off. Raise max_tokens."


class ToolsRefusedError(Exception):
    """The model or its server turned down a request that offered tools, so nothing was said."""


class _Voice(BaseChatModel):
    """Chat clients stream only what a chat model says, so the vetted answer poses as one."""

    chunks: Callable[[bool], Iterator[AIMessageChunk]]

    @property
    def _llm_type(self) -> str:
        return "rhetograph-assistant"

    def _stream(self, *_: Any, **__: Any) -> Iterator[ChatGenerationChunk]:
        return (ChatGenerationChunk(message=chunk) for chunk in self.chunks(True))

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        return generate_from_stream(ChatGenerationChunk(message=c) for c in self.chunks(False))


def speak(facts: Facts, run: Run[AssistantOptions], reply: StreamedReply | None) -> AIMessage:
    """Code's opening, what the model says, and then either its tool calls or the closing."""
    grounds, muted = Grounds(facts), is_muted(facts)

    def parts(streaming: bool) -> Iterator[tuple[str, bool]]:
        """Each part, and whether it begins a paragraph."""
        sentences = reply.sentences(streaming=streaming) if reply else iter(())
        first = next(sentences, "")
        if reply and reply.tools_refused:
            raise ToolsRefusedError
        yield "" if muted else grounds.correction(), True
        for number, sentence in enumerate(chain([first], sentences)):
            yield "" if muted else grounds.vetted(sentence), number == 0
        if reply and reply.ending == "truncated" and not muted:
            run.warn(_CUT_OFF)
        if grounds.dropped:
            run.warn(_LEFT_OUT)
        if not (reply and reply.tool_calls):
            yield _LEFT_OUT if grounds.dropped else "", True
            yield opening(facts), True
            yield closing(facts), True

    def chunks(streaming: bool) -> Iterator[AIMessageChunk]:
        gap: str | None = None
        for part, begins in parts(streaming):
            gap = "\n\n" if begins and gap is not None else gap
            if part.strip():
                yield AIMessageChunk(content=(gap or "") + inert(part.strip()))
                gap = re.sub(" +", " ", part[len(part.rstrip()) :])
        if reply and reply.tool_calls:
            yield _calling(reply.tool_calls)
        elif gap is None:
            yield AIMessageChunk(content=_NO_ANSWER)

    said = _Voice(chunks=chunks, cache=False).invoke("Answer.")
    return with_calls(reply, said) if reply and reply.tool_calls else said


def with_calls(reply: StreamedReply, said: AIMessage | None = None) -> AIMessage:
    """The model's tool calls, with no words but those `said`.

    Reasoning blocks and signatures stay, since providers want them back with the results.
    """
    heard, text = reply.message, said.text if said else ""
    blocks = [] if isinstance(heard.content, str) else heard.content
    kept = [each for each in blocks if isinstance(each, dict) and each.get("type") != "text"]
    content = [*kept, *([{"type": "text", "text": text}] if text else [])] if kept else text
    calls = said.tool_calls if said else _identified(reply.tool_calls)
    changes = {"content": content, "tool_calls": calls, "invalid_tool_calls": []}
    return heard.model_copy(update=changes | {"id": said.id if said else None})


def _calling(calls: list[ToolCall]) -> AIMessageChunk:
    pieces = [
        tool_call_chunk(name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=at)
        for at, call in enumerate(_identified(calls))
    ]
    return AIMessageChunk(content="", tool_call_chunks=pieces)


def _identified(calls: list[ToolCall]) -> list[ToolCall]:
    return [{**call, "id": call["id"] or uuid.uuid4().hex} for call in calls]
