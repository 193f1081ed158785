"""One question to a remote model: retried after a passing fault, and without what it refuses."""

import re
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage

from ...schemas.errors import InputError, ModelError
from ...schemas.results import Message
from ..scope import check_wanted, current_scope
from .base import SERVER_TIMEOUT, Reply, Request, not_accepted, read_message
from .faults import complaint, explain, is_filtered, retry_wait, status_of
from .waiting import pause, within

Parameters = dict[str, Any]
# The system message counts as a parameter: without it, its words open the user's message.
SYSTEM = "system"

_UNKNOWN = r"(?:unsupported|unrecognized|unknown|unexpected|extra).{0,60}"
# The parameters that we can do without, and the words by which a server's complaint names each.
_OPTIONAL = {
    "top_logprobs": r"top_logprobs",
    "logprobs": r"log_?probs",
    "response_format": r"response.format|schema|grammar|structured.output|guided",
    "top_k": r"top.?k\b",
    "top_p": r"top.?p\b",
    "temperature": r"temperature",
    "max_completion_tokens": r"max_completion_tokens.{0,40}(?:support|permit|unknown|both)"
    rf"|{_UNKNOWN}max_completion_tokens|both.{{0,40}}max_completion_tokens",
    "max_tokens": rf"{_UNKNOWN}max_tokens",
    "reasoning_effort": r"reasoning.effort|\beffort\b|thinking.level",
    "reasoning": r"reasoning|thinking",
    SYSTEM: r"system.{0,3}(?:role|message|prompt|instruction)|role.{0,60}system"
    r"|developer instruction|roles must alternate",
}
# Tried without, when a server turns a request down and doesn't say why.
_SUSPECTS = frozenset({"top_logprobs", "logprobs", "response_format"})
# The server takes schemas, and this one reply didn't keep to its own.
_ONE_BAD_REPLY = re.compile("json_validate_failed")


class Asker:
    """Remembers which parameters its model refuses."""

    def __init__(self, name: str, where: str, rejected: frozenset[str] = frozenset()) -> None:
        self._name, self._where, self.rejected = name, where, rejected

    def ask(
        self,
        request: Request,
        parameters_without: Callable[[frozenset[str]], Parameters],
        post: Callable[[list[tuple[str, str]], Parameters], AIMessage],
    ) -> tuple[Reply, AIMessage]:
        rejected, lasting, failures = self.rejected, self.rejected, 0
        while True:
            check_wanted()
            with current_scope().gate.slot():
                rejected |= self.rejected
                parameters = parameters_without(rejected)
                try:
                    turns = _turns(request.messages, SYSTEM not in rejected)
                    message = _timely(request, post, turns, parameters)
                    break
                except Exception as error:
                    if is_filtered(error):
                        message = AIMessage("", response_metadata={"finish_reason": "refusal"})
                        break
                    fault = explain(error, self._where, remote=True)
                    if blamed := _blamed(error, fault, {*parameters, SYSTEM} - rejected):
                        rejected |= blamed
                        lasting |= set() if _ONE_BAD_REPLY.search(complaint(error)) else blamed
                        continue
                    failures += 1
                    wait = retry_wait(error, fault, failures)
            if wait is None:
                # Raised out here to carry no cause, whose text may quote the key.
                raise fault
            pause(wait)
        # Only now is it known that leaving these out was the cure.
        self.rejected |= lasting
        reply = read_message(message)
        reply.warnings = self._warnings(request, reply)
        return reply, message

    def _warnings(self, request: Request, reply: Reply) -> list[str]:
        warnings = [
            not_accepted(self._name, name)
            for name in ("temperature", "top_p", "top_k", "reasoning_effort")
            if name in self.rejected and getattr(request.settings, name) is not None
        ]
        # No tokenizer packs prose this tightly, so the server has dropped part of the prompt.
        read = reply.usage.input_tokens
        if read >= 1000 and sum(len(m["content"].split()) for m in request.messages) > read:
            warnings.append(
                f"The server read only {read:,} tokens of a longer prompt. Raise its context "
                "window (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        return warnings


def _timely(request: Request, post: Callable[..., AIMessage], *given: Any) -> AIMessage:
    (message,) = within(request.settings.timeout or SERVER_TIMEOUT, lambda: [post(*given)])
    return message


def _turns(messages: list[Message], has_system_role: bool) -> list[tuple[str, str]]:
    turns = [(message["role"], message["content"]) for message in messages]
    if has_system_role or turns[0][0] != "system" or len(turns) < 2:
        return turns
    return [("user", f"{turns[0][1]}\n\n{turns[1][1]}"), *turns[2:]]


def _blamed(error: Exception, fault: InputError | ModelError, sent: set[str]) -> frozenset[str]:
    """The parameters to leave out after this error, if that may help."""
    status = status_of(error)
    hopeless = isinstance(fault, InputError) or fault.cause == "quota"
    # Without a status, the provider's own package has turned a parameter down.
    if hopeless or not (status in (400, 403, 422, 500, 501) or type(error) is ValueError):
        return frozenset()
    for name, words in _OPTIONAL.items():
        if name in sent and re.search(words, complaint(error), re.I):
            return frozenset({name})
    unexplained = status in (400, 422) and isinstance(fault, ModelError) and fault.cause != "key"
    return _SUSPECTS.intersection(sent) if unexplained else frozenset()
