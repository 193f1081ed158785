"""One reply of an embedded model: free text, or a form filled in part by part."""

import json
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

import torch
from llguidance import LLMatcher

from ...schemas.errors import ModelError, PromptTooLongError, RhetographError
from ...schemas.results import Usage
from ..backends.base import Reply, Request
from ..fence import fixed_part
from ..form import Choice, Form, fields_of, object_of
from ..scope import current_scope
from .decoding import Program, pick, score, write
from .engine import Engine
from .prefix_cache import shared_length

_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# The room that a reply must have in the window, if it asks for as much.
_LEAST_ROOM = 32


class Turn:
    """Answers one request. `keep_prefix` lets the prompt's fixed part be kept on disk."""

    def __init__(
        self, engine: Engine, request: Request, *, keep_prefix: bool, on_text: Callable[[str], None]
    ) -> None:
        self._engine, self._request, self._on_text = engine, request, on_text
        self._template = engine.template
        self._prompt = self._template.render(request.messages)
        self._limit = request.settings.max_tokens or request.length
        tokens = self._template.encode(self._prompt)
        if len(tokens) + min(self._limit, _LEAST_ROOM) > engine.window:
            raise PromptTooLongError(
                f"The prompt is too long: {len(tokens):,} tokens, and hf:{engine.source} has a "
                f"context window of {engine.window:,} for prompt and reply. Shorten the text, or "
                "use a model with a larger window."
            )
        fixed = self._template.encode(fixed_part(self._prompt)) if keep_prefix else []
        self._fixed = shared_length(fixed, tokens)
        self._usage = Usage(calls=1, input_tokens=len(tokens))
        self._written: list[int] = []
        self._started = False

    def reply(self) -> Reply:
        form = self._request.form
        if form is None:
            text, complete = self._write("")
            return self._finish(text, complete)
        text, complete = self._fields("", fields_of(form.before)) if form.before else ("{", True)
        if not complete or not form.choices:
            return self._finish(text + "}" * complete, complete)
        text += ', "label": "' if form.before else '"label": "'
        choice, probabilities = self._choose(text, form)
        text += json.dumps(choice.answer, ensure_ascii=False)[1:]
        warnings: list[str] = []
        if form.after:
            longer, complete = self._fields(text, fields_of(form.after))
            # The label was scored whole, so only what follows it is lost.
            text = longer if complete else text
            warnings = (
                [] if complete else ["The reply was cut off after its label. Raise max_tokens."]
            )
        return self._finish(text + "}", True, probabilities=probabilities, warnings=warnings)

    def _finish(self, text: str, complete: bool, **rest: Any) -> Reply:
        ending = "complete" if complete else "truncated"
        return Reply(text=text, ending=ending, usage=self._usage, **rest)

    def _choose(self, begun: str, form: Form) -> tuple[Choice, dict[str, float]]:
        encode, as_text = self._template.encode, self._template.as_text
        # Each is tokenized after its opening quote, with which its first token may merge.
        spelled = [json.dumps(choice.answer, ensure_ascii=False) for choice in form.choices]
        labels = [encode(f": {as_text(answer)}}}") for answer in spelled]
        opening = encode(': "')
        start = min(shared_length(opening, label) for label in labels)
        prompt = encode(self._prompt + as_text(begun))
        labels = [label[start:] for label in labels]
        shares = self._run(score(prompt[: len(prompt) - len(opening) + start], labels), growth=0)
        index = pick(torch.tensor(shares, dtype=torch.float64).log(), self._request.settings)
        self._usage.output_tokens += len(labels[index])
        return form.choices[index], {c.id: p for c, p in zip(form.choices, shares, strict=True)}

    def _fields(self, begun: str, fields: dict[str, Any]) -> tuple[str, bool]:
        """The object `begun`, continued with `fields` and left open."""
        schema = json.dumps(object_of(fields) | {"x-guidance": _JSON_STYLE})
        grammar = LLMatcher(self._engine.vocabulary, LLMatcher.grammar_from_json_schema(schema))
        if grammar.is_error():
            raise ModelError(f"The answer's schema can't be enforced: {grammar.get_error()[:200]}")
        # The grammar is that of a new object, whose brace stands for the comma of the one begun.
        opening = f'{{"{next(iter(fields))}":'
        # A SentencePiece tokenizer would put a space before it, which the grammar has no room for.
        grammar.consume_tokens(self._engine.vocabulary.tokenize_str(opening))
        rest, complete = self._write(f"{begun}, {opening[1:]}" if begun else opening, grammar)
        text = opening + rest
        if complete:
            text = json.dumps(_marked(json.loads(text), object_of(fields)), ensure_ascii=False)[:-1]
        return (f"{begun}, {text[1:]}" if begun else text), complete

    def _write(self, begun: str, grammar: Any = None) -> tuple[str, bool]:
        prompt = self._template.encode(self._prompt + self._template.as_text(begun))
        limit = min(self._limit - self._usage.output_tokens, self._engine.window - len(prompt))
        self._written = []
        program = write(
            prompt,
            limit=limit,
            settings=self._request.settings,
            endings=self._engine.endings,
            grammar=grammar,
            on_token=self._written.append,
        )
        tokens, complete = self._run(program, growth=max(limit, 0))
        self._usage.output_tokens += len(tokens)
        return self._template.decode(tokens), complete

    def _run(self, program: Program, *, growth: int) -> Any:
        job = self._engine.scheduler.submit(program, fixed=self._fixed, growth=growth)
        timeout, started = self._request.settings.timeout, time.monotonic()
        try:
            while not wait([job.result], 0.2).done:
                if timeout and self._usage.seconds + time.monotonic() - started > timeout:
                    raise ModelError(
                        f"hf:{self._engine.source} timed out. Raise the timeout option.", "timeout"
                    )
                self._report(job.done, job.prompt)
            result = job.result.result()
        except RhetographError:
            raise
        except (RuntimeError, MemoryError) as error:
            raise ModelError(f"hf:{self._engine.source} failed while running: {error}") from error
        finally:
            job.abandoned = True
        self._usage.seconds += time.monotonic() - started
        if not self._started:
            self._started, self._usage.cached_tokens = (
                True,
                min(job.cached, self._usage.input_tokens),
            )
        return result

    def _report(self, done: int, prompt: int) -> None:
        if done < prompt:
            current_scope().progress(f"read {done:,} of {prompt:,} tokens")
        else:
            current_scope().progress(f"wrote {len(self._written):,} tokens")
            self._on_text(self._template.decode(list(self._written)))


def _marked(value: Any, schema: dict[str, Any]) -> Any:
    """`value`, with an ellipsis after each string that its length cap has cut."""
    if isinstance(value, dict):
        return {key: _marked(item, schema["properties"][key]) for key, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, schema["items"]) for item in value]
    return (
        f"{value}…" if isinstance(value, str) and len(value) == schema.get("maxLength") else value
    )
