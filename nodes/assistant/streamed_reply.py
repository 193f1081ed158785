"""One reply of the chat model, heard sentence by sentence and entered in the call's rounds."""

import re
import time
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, message_chunk_to_message
from langchain_core.runnables import Runnable

from ...models.backends.base import inner_call, read_message
from ...models.backends.faults import explain, is_filtered, status_of
from ...models.parsing.reading import without_thinking
from ...models.prices import cost_of
from ...models.scope import current_scope
from ...schemas.errors import RhetographError
from ...schemas.results import Message, Round
from ..core.run import Run

_SENTENCE_END = re.compile(r"(?<!\d)[.!?…][\"”’')*_]*\s+(?=[^\sa-z])|\n\s*(?=\S)")
_ROLES: dict[str, Any] = {"system": "system", "ai": "assistant"}


class ToolsRefusedError(Exception):
    """The model's server turned down a request that offered tools."""


class StreamedReply:
    """Asks `chat`. Once `sentences` is exhausted, `message` and `ending` are set."""

    def __init__(self, run: Run[Any], chat: Runnable[Any, Any], prompt: list[BaseMessage]) -> None:
        self._run, self._chat, self._prompt = run, chat, prompt
        self.message = AIMessage("")
        self.ending = "complete"

    @property
    def tool_calls(self) -> list[ToolCall]:
        """One whose arguments aren't JSON gets none, and so an error that the model can mend."""
        garbled = [
            ToolCall(type="tool_call", name=call["name"] or "", args={}, id=call["id"])
            for call in self.message.invalid_tool_calls
        ]
        return [*self.message.tool_calls, *garbled]

    def sentences(self, *, streaming: bool) -> Iterator[str]:
        """The reply's text. A quotation is never split, so that it can be looked up whole."""
        text, start = "", 0
        for piece in self._pieces(streaming):
            text = without_thinking(piece)
            for end in _SENTENCE_END.finditer(text, start):
                sentence = text[start : end.end()]
                if sentence.count('"') % 2 == 0 and sentence.count("“") <= sentence.count("”"):
                    yield sentence
                    start = end.end()
        rest = text[start:].rstrip()
        if rest and self.ending == "truncated":
            # A quotation that was cut off is closed, or it would escape the look-up.
            rest += '"' * (rest.count('"') % 2) + "”" * (rest.count("“") > rest.count("”")) + " …"
        yield rest

    def _pieces(self, streaming: bool) -> Iterator[str]:
        """The text so far, each time that it grows."""
        run, scope, started = self._run, current_scope(), time.perf_counter()
        heard: Any = None
        try:
            with scope.gate.slot():
                ask = self._chat.stream if streaming else self._whole
                for chunk in ask(self._prompt, inner_call()):
                    scope.progress("writing")
                    heard = chunk if heard is None else heard + chunk
                    yield str(heard.text)
        except RhetographError:
            raise
        except Exception as error:
            if not is_filtered(error):
                offered = heard is None and "tools" in getattr(self._chat, "kwargs", ())
                refused = offered and _refuses_tools(error)
                raise ToolsRefusedError if refused else explain(error, run.model.name) from None
            heard = AIMessage("", response_metadata={"finish_reason": "content_filter"})
        message: Any = message_chunk_to_message(heard or AIMessage(""))
        reply = read_message(message)
        self.message, self.ending = message, reply.ending
        reply.usage.seconds = round(time.perf_counter() - started, 4)
        reply.usage.cost_usd = cost_of(run.model.name, reply.usage)
        scope.gate.spent(reply.usage)
        asked = [Message(role=_ROLES.get(m.type, "user"), content=m.text) for m in self._prompt]
        run.rounds.append(
            Round(
                step=run.step,
                model=run.model.name,
                messages=asked,
                reply=reply.text,
                status="ok" if reply.ending == "complete" else reply.ending,
                cached=False,
                usage=reply.usage,
            )
        )

    def _whole(self, prompt: list[BaseMessage], config: Any) -> list[Any]:
        return [self._chat.invoke(prompt, config)]


def _refuses_tools(error: Exception) -> bool:
    # Whatever else a server objects to, the label route finds out and does without it.
    about_tools = re.search(r"\btool|function.call", str(error), re.I) is not None
    status = status_of(error)
    return status in (400, 422) or (status in (404, 500, 501) and about_tools)
