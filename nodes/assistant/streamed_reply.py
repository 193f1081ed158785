"""One reply of the chat model, heard sentence by sentence and entered in the call's rounds."""

import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, message_chunk_to_message
from langchain_core.runnables import Runnable
from langgraph.errors import GraphBubbleUp

from ...models.backends.base import SERVER_TIMEOUT, inner_call, read_message
from ...models.backends.faults import explain, is_filtered, status_of
from ...models.backends.plain import call_options
from ...models.backends.waiting import within
from ...models.loading import default_model
from ...models.model import check_size
from ...models.parsing.reading import without_thinking
from ...models.prices import cost_of
from ...models.scope import check_wanted, current_scope
from ...schemas.errors import InputError, RhetographError
from ...schemas.results import Message, Round
from ..core.run import Run
from .state import AssistantState
from .wrapping import Question, around_model, wraps_model

_SENTENCE_END = re.compile(r"(?<!\d)[.!?…][\"”’')*_]*\s+(?=[^\sa-z])|\n\s*(?=\S)")
_ROLES: dict[str, Any] = {"system": "system", "ai": "assistant"}


class StreamedReply:
    """Asks `question`. Once `sentences` is exhausted, `message` and `ending` are set."""

    def __init__(self, state: AssistantState, run: Run[Any], question: Question) -> None:
        self._state, self._run, self._question = state, run, question
        self.message = AIMessage("")
        self.ending = "complete"
        # Whether the model or its server turned down a request that offered tools.
        self.tools_refused = False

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

    def whole(self, question: Question) -> AIMessage:
        """The model's own reply to `question`, with no middleware around it."""
        if question.tools and not self._question.tools:
            raise InputError(
                f"A middleware offers tools in the step {self._run.step}, which calls none."
            )
        deque(self._heard(question, streaming=False), maxlen=0)
        return self.message

    def _pieces(self, streaming: bool) -> Iterator[str]:
        """The text so far, each time that it grows."""
        if not wraps_model(self._run):
            yield from self._heard(self._question, streaming=streaming)
            return
        # A middleware may retry or redact, so nothing is shown until it has returned.
        self.message = around_model(self._state, self._run, self._question, self.whole)
        self.ending = read_message(self.message).ending
        yield str(self.message.text)

    def _heard(self, question: Question, *, streaming: bool) -> Iterator[str]:
        run, scope, started = self._run, current_scope(), time.perf_counter()
        name = (run.model if question.chat is self._question.chat else run.open(question.chat)).name
        heard: Any = None
        check_size(sum(len(each.text) for each in question.messages))
        check_wanted()
        try:
            chat = _bound(question)
            with scope.gate.slot():
                asked = (question.messages, inner_call())

                def chunks() -> Iterable[Any]:
                    return chat.stream(*asked) if streaming else [chat.invoke(*asked)]

                # A user's own model, and one in this process, have no limit unless one is given.
                hosted = isinstance(run.options.model or default_model(), str) and name[:3] != "hf:"
                seconds = run.options.timeout or SERVER_TIMEOUT
                for chunk in within(seconds, chunks) if hosted else chunks():
                    scope.progress("writing")
                    heard = chunk if heard is None else heard + chunk
                    yield str(heard.text)
        except (RhetographError, GraphBubbleUp):
            raise
        except Exception as error:
            if is_filtered(error):
                heard = AIMessage("", response_metadata={"finish_reason": "content_filter"})
            elif heard is None and question.tools and _refuses_tools(error):
                self.message, self.tools_refused = AIMessage(""), True
                return
            else:
                raise explain(error, name) from None
        message: Any = message_chunk_to_message(heard or AIMessage(""))
        reply = read_message(message)
        self.message, self.ending, self.tools_refused = message, reply.ending, False
        reply.usage.seconds = round(time.perf_counter() - started, 4)
        reply.usage.cost_usd = cost_of(name, reply.usage)
        scope.gate.spent(reply.usage)
        run.rounds.append(
            Round(
                step=run.step,
                model=name,
                messages=as_records(question.messages),
                reply=reply.text,
                status="ok" if reply.ending == "complete" else reply.ending,
                cached=False,
                usage=reply.usage,
            )
        )


def as_records(messages: list[BaseMessage]) -> list[Message]:
    return [Message(role=_ROLES.get(each.type, "user"), content=each.text) for each in messages]


def _bound(question: Question) -> Runnable[Any, Any]:
    if question.tools:
        return question.chat.bind_tools(question.tools, **question.settings)
    return question.chat.bind(**call_options(question.chat), **question.settings)


def _refuses_tools(error: Exception) -> bool:
    if isinstance(error, NotImplementedError):
        return True
    # Whatever else a server objects to, the label route finds out and does without it.
    about_tools = re.search(r"\btool|function.call", str(error), re.I) is not None
    status = status_of(error)
    return status in (400, 422) or (status in (404, 500, 501) and about_tools)
