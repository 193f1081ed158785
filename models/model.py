"""The one way for a node to ask a model."""

import hashlib
import json
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel

from ..schemas.errors import PromptTooLongError
from ..schemas.results import Message, Round, Status, Usage
from .backends.base import Backend, Reply, Request, Settings
from .form import Form
from .parsing.logprobs import label_probabilities
from .parsing.reading import is_refusal, read, without_thinking
from .prices import cost_of
from .reply_cache import ReplyCache
from .scope import check_wanted, current_scope

MAX_PROMPT_CHARACTERS = 1_500_000

_ASK_AGAIN = "I couldn't read that. Reply with this JSON and nothing else: {outline}"
_ALLOWED = "\nThe label is exactly one of: {answers}."

# Replies that don't depend on a user's text, and serve every call of this process.
_shared = ReplyCache(None, limit=4096)


@dataclass(frozen=True)
class Answer:
    """What a model answered. `label` and `fields` are empty unless the status is 'ok'."""

    status: Status
    text: str
    label: str | None = None
    fields: dict[str, Any] = field(default_factory=dict[str, Any])
    probabilities: dict[str, float] | None = None
    # Free text that stopped at its token limit.
    cut_off: bool = False
    warnings: tuple[str, ...] = ()
    rounds: tuple[Round, ...] = ()

    @property
    def confidence(self) -> float | None:
        return self.probabilities[self.label] if self.probabilities and self.label else None


@dataclass(frozen=True)
class Model:
    """A model of any kind, with the settings to ask it under."""

    backend: Backend
    settings: Settings = field(default_factory=Settings)

    @property
    def name(self) -> str:
        return self.backend.name

    def chat_model(self) -> BaseChatModel:
        """The LangChain model itself, for streaming and tool calls."""
        return self.backend.chat_model(self.settings)

    def ask(
        self,
        messages: list[Message],
        form: Form | None = None,
        *,
        step: str = "",
        length: int = 512,
        shared: bool = False,
    ) -> Answer:
        """Free text, or with `form` a label or an object, asked again once if it is unreadable.

        `length` caps the tokens generated in process. A `shared` question is asked once a
        process, however many callers wait for it.
        """
        check_size(sum(len(message["content"]) for message in messages))
        request = Request(messages, form, self.settings, length)
        first = self._round(request, step, shared)
        if form is None or form.free or first.status != "unparsed":
            return first
        reminder = _ASK_AGAIN.format(outline=form.outline())
        if form.choices:
            reminder += _ALLOWED.format(answers=", ".join(c.answer for c in form.choices))
        again: list[Message] = [
            *messages,
            {"role": "assistant", "content": first.text or "(no reply)"},
            {"role": "user", "content": reminder},
        ]
        second = self._round(replace(request, messages=again), step, shared)
        return replace(second, rounds=first.rounds + second.rounds)

    def _round(self, request: Request, step: str, shared: bool) -> Answer:
        scope = current_scope()
        cache = scope.cache or (_shared if shared and not scope.stand_in else None)
        if cache:
            key = self._key(request)
            if (serving := getattr(self.backend, "serving", None)) and not scope.stand_in:
                key += cache.variant(self.backend.identity, serving)
            reply, cached = cache.fetch(key, partial(self._worth_keeping, request))
        else:
            reply, cached = self._send(request), False
        answer = _understand(reply, request.form, step)
        record = Round(
            step=step,
            model=self.name,
            messages=request.messages,
            reply=reply.text,
            status=answer.status,
            cached=cached,
            usage=Usage() if cached else reply.usage,
        )
        return replace(answer, warnings=(*reply.warnings, *answer.warnings), rounds=(record,))

    def _worth_keeping(self, request: Request) -> tuple[Reply, bool]:
        reply = self._send(request)
        answer = _understand(reply, request.form, "")
        # Raw logprobs take a kilobyte a token, and only what they add up to is needed again.
        reply.probabilities, reply.logprobs = answer.probabilities, None
        # Asking again until a free answer can be read would hide the failures that it is to show.
        stands = answer.status == "unparsed" and request.form is not None and request.form.free
        return reply, answer.status == "ok" or stands

    def _send(self, request: Request) -> Reply:
        scope = current_scope()
        if request.form and request.form.free and not scope.stand_in:
            request = replace(request, form=None)
        check_wanted()
        with scope.gate.call():
            started = time.perf_counter()
            send = partial(scope.stand_in, self.name) if scope.stand_in else self.backend.send
            reply = send(request)
            reply.usage.seconds = round(time.perf_counter() - started, 4)
            reply.usage.cost_usd = cost_of(self.name, reply.usage)
            scope.gate.spent(reply.usage)
        return reply

    def _key(self, request: Request) -> str:
        settings = request.settings
        parts: list[Any] = [
            self.backend.identity,
            request.messages,
            request.form and [request.form.schema(), [c.id for c in request.form.choices]],
            [float(settings.temperature), settings.max_tokens, settings.reasoning_effort],
            request.length,
            current_scope().repeat,
        ]
        # Only where they are set, or the replies that are already cached would be lost.
        if settings.sampling:
            parts.append({name: float(value) for name, value in settings.sampling.items()})
        if request.form and request.form.free:
            parts.append("free")
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def check_size(characters: int) -> None:
    """Inputs have limits of their own, and this one also holds for an edited state."""
    if characters > MAX_PROMPT_CHARACTERS:
        raise PromptTooLongError(
            f"The prompt has {characters:,} characters, and the limit is "
            f"{MAX_PROMPT_CHARACTERS:,}. Shorten the text."
        )


def _understand(reply: Reply, form: Form | None, step: str) -> Answer:
    text = without_thinking(reply.text).strip()
    if reply.ending == "refused":
        return Answer("refused", text)
    if reply.ending == "truncated":
        # Reasoning that was cut off can still inform the next round. A cut-off verdict can't.
        if form or not text:
            return Answer("truncated", text, warnings=("The reply was cut off. Raise max_tokens.",))
        warning = f"The {step} round was cut off at its token limit. max_tokens sets that limit."
        return Answer("ok", text, cut_off=True, warnings=(warning,))
    if form is None:
        return Answer("refused" if is_refusal(text) else "ok" if text else "unparsed", text)
    reading = read(reply.text, form)
    if reading is None:
        return Answer("refused" if is_refusal(text) else "unparsed", text)
    probabilities = reply.probabilities
    if reading.label and reply.logprobs:
        probabilities = label_probabilities(reply.text, reading.label, reply.logprobs, form.choices)
    label = reading.label.id if reading.label else None
    return Answer("ok", text, label, reading.fields, probabilities)
