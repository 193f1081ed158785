"""A fake chat model for tests."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import PrivateAttr

from ..schemas.errors import ModelError

Script = str | dict[str, Any] | AIMessage | Exception | Callable[[list[BaseMessage]], Any]


class ScriptedModel(BaseChatModel):
    """A chat model that answers by what the prompt says, so the order of calls doesn't matter.

    `replies` maps a phrase to the reply for a last message that contains it, and the first match
    wins. A reply is a string, a dict (sent as JSON), an `AIMessage`, an exception to raise, or a
    function from the messages to one of those. With no match it gives `default`, or raises
    `ModelError` if there is none. It counts words as tokens.

    It accepts tools, so `create_agent` runs on it: script a call as an `AIMessage` with
    `tool_calls`. The assistant offers it tools only with `calls_tools`, and otherwise asks it for
    a label.
    """

    calls_tools: bool = False

    _replies: dict[str, Script] = PrivateAttr()
    _calls: list[list[BaseMessage]] = PrivateAttr(default_factory=list[list[BaseMessage]])

    def __init__(
        self,
        replies: Mapping[str, Script] | None = None,
        *,
        default: Script | None = None,
        calls_tools: bool = False,
    ) -> None:
        super().__init__()
        self.calls_tools = calls_tools
        self._replies = dict(replies or {})
        if default is not None:
            self._replies.setdefault("", default)

    @property
    def calls(self) -> list[list[BaseMessage]]:
        """The messages of every call so far."""
        return self._calls

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[Any, AIMessage]:
        """This model, which calls only the tools that its script does."""
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **kwargs)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        self._calls.append(messages)
        prompt = messages[-1].text
        reply: Any = next((r for phrase, r in self._replies.items() if phrase in prompt), None)
        if reply is None:
            raise ModelError(f"ScriptedModel has no reply for: {prompt[:200]!r}", "request")
        if callable(reply):
            reply = reply(messages)
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, AIMessage):
            reply = AIMessage(reply if isinstance(reply, str) else json.dumps(reply))
        read, written = sum(len(m.text.split()) for m in messages), len(reply.text.split())
        words = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        calls = [{**call, "id": call["id"] or f"call_{uuid4().hex}"} for call in reply.tool_calls]
        usage = reply.usage_metadata or words
        message = reply.model_copy(update={"usage_metadata": usage, "tool_calls": calls})
        return ChatResult(generations=[ChatGeneration(message=message)])
