"""A conversation read as turns, with what its tools have returned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from ...schemas.errors import InputError
from ...schemas.state.base import Json
from .pasted import Pasted, take_apart

ANALYSES = (
    "check_text",
    "classify_fallacy",
    "classify_stance",
    "detect_persuasion",
    "detect_disinformation",
)
VERIFY_CLAIM = "verify_claim"
NEEDS_A_QUESTION = (
    'The assistant needs a user\'s message last, as in {"messages": [{"role": "user", "content": '
    '"…"}]}.'
)


def text_of(message: BaseMessage) -> str:
    """A message's words, whether it is a string or a list of content blocks."""
    return "\n\n".join(filter(None, map(_words, _blocks(message))))


def has_attachment(message: BaseMessage) -> bool:
    return any(_words(block) is None for block in _blocks(message))


def result_of(message: ToolMessage) -> Json:
    """An analysis's full result. It is empty after an error, or if a client has dropped it."""
    return message.artifact if isinstance(message.artifact, dict) else {}


def has_failed(message: ToolMessage) -> bool:
    status = result_of(message).get("status", "ok")
    return message.status == "error" or status not in ("ok", "partial")


@dataclass(frozen=True)
class Turn:
    """A user's message, and all that followed it."""

    question: HumanMessage
    rest: tuple[BaseMessage, ...]

    @cached_property
    def pasted(self) -> Pasted:
        words = text_of(self.question)
        return Pasted(words) if self.is_summary else take_apart(words)

    @property
    def is_summary(self) -> bool:
        """Whether LangChain's middleware wrote it in place of earlier turns."""
        return self.question.additional_kwargs.get("lc_source") == "summarization"

    @property
    def request(self) -> str:
        """The user's own words. A message that nothing marks as pasted may be a mere remark."""
        return self.pasted.request or ("" if self.attempts else text_of(self.question))

    @property
    def calls(self) -> list[AIMessage]:
        return [each for each in self.rest if isinstance(each, AIMessage) and each.tool_calls]

    @property
    def has_called(self) -> bool:
        """Whether the assistant's latest message calls tools."""
        said = [each for each in self.rest if isinstance(each, AIMessage)]
        return bool(said and said[-1].tool_calls)

    @property
    def pending(self) -> list[ToolCall]:
        """The calls of that message that have no answer yet."""
        answered: set[str] = set()
        for each in reversed(self.rest):
            if isinstance(each, AIMessage):
                return [call for call in each.tool_calls if call["id"] not in answered]
            if isinstance(each, ToolMessage):
                answered.add(each.tool_call_id)
        return []

    @property
    def answer(self) -> str:
        said = [each for each in self.rest if isinstance(each, AIMessage) and not each.tool_calls]
        return "\n\n".join(map(text_of, said))

    @property
    def texts(self) -> list[str]:
        """The texts that were given to tools."""
        given = (call["args"].get("text") for each in self.calls for call in each.tool_calls)
        return [text for text in given if isinstance(text, str) and text.strip()]

    @property
    def returned(self) -> list[ToolMessage]:
        return [each for each in self.rest if isinstance(each, ToolMessage)]

    @property
    def attempts(self) -> list[ToolMessage]:
        """What our own tools returned, failures included."""
        return [each for each in self.returned if each.name in ANALYSES]

    @property
    def analyses(self) -> list[ToolMessage]:
        return [each for each in self.attempts if not has_failed(each)]

    @property
    def verifications(self) -> list[ToolMessage]:
        """What our `verify_claim` returned. A host without evidence may have one of its own."""
        named = (each for each in self.returned if each.name == VERIFY_CLAIM)
        return [each for each in named if result_of(each).get("scheme") == "verify"]

    @property
    def unverified(self) -> list[ToolMessage]:
        """The calls of `verify_claim` that ended in an error."""
        return [x for x in self.returned if x.name == VERIFY_CLAIM and x.status == "error"]

    @property
    def has_verdicts(self) -> bool:
        claims = (result_of(each).get("claims") for each in self.analyses)
        return bool(self.verifications) or any(claims)

    @property
    def lookups(self) -> list[ToolMessage]:
        """What the host's tools returned."""
        ours = [*self.attempts, *self.verifications, *self.unverified]
        return [each for each in self.returned if each not in ours]

    def words_given(self, answer: ToolMessage) -> list[str]:
        """The strings among the arguments of the call that `answer` is to."""
        calls = (call for each in self.calls for call in each.tool_calls)
        given = {call["id"]: call["args"] for call in calls}.get(answer.tool_call_id, {})
        return [each for each in given.values() if isinstance(each, str)]


@dataclass(frozen=True)
class Thread:
    """The turns so far. The last is the one being answered."""

    turns: tuple[Turn, ...]
    # The host's own system messages.
    instructions: tuple[str, ...]

    @classmethod
    def of(cls, messages: Sequence[BaseMessage]) -> "Thread":
        turns: list[tuple[HumanMessage, list[BaseMessage]]] = []
        for message in messages:
            if isinstance(message, HumanMessage):
                turns.append((message, []))
            elif turns:
                turns[-1][1].append(message)
        return cls(
            tuple(Turn(question, tuple(rest)) for question, rest in turns),
            tuple(text_of(message) for message in messages if message.type == "system"),
        )

    @property
    def now(self) -> Turn:
        if not self.turns:
            raise InputError(NEEDS_A_QUESTION)
        return self.turns[-1]

    @property
    def analysed(self) -> Turn | None:
        """The latest turn with findings, which are those that a follow-up refers to."""
        return next((turn for turn in reversed(self.turns) if turn.analyses), None)

    @property
    def findings(self) -> str:
        return "\n\n".join(map(text_of, self.analysed.analyses)) if self.analysed else ""


def _blocks(message: BaseMessage) -> list[Any]:
    return [message.content] if isinstance(message.content, str) else message.content


def _words(block: Any) -> str | None:
    if isinstance(block, str):
        return block
    is_text = block.get("type") in ("text", "text-plain") and isinstance(block.get("text"), str)
    return block["text"] if is_text else None
