"""From a conversation to tokens, with the messages' text kept as text."""

import re
import threading
import uuid
from contextlib import suppress
from typing import Any

from jinja2 import TemplateError, UndefinedError

from ...schemas.errors import ModelError
from ...schemas.results import Message

# Marks the places where tokens must not merge. No text holds it, as it is new in every process.
_BREAK = uuid.uuid4().hex
# How a prompt ends where the model is to think next, and what leads on to its answer.
_PAST_THINKING = {
    r"<think>\s*": "\n</think>\n\n",
    r"<\|start\|>assistant": "<|channel|>final<|message|>",
}


class Template:
    """A tokenizer and its chat template, with thinking off. Threads may share it."""

    def __init__(self, tokenizer: Any, source: str) -> None:
        if not tokenizer.chat_template:
            raise ModelError(
                f"hf:{source} has no chat template. Choose an instruction-tuned model."
            )
        self.tokenizer = tokenizer
        self._lock = threading.Lock()
        controls = sorted((t for t in tokenizer.get_added_vocab() if len(t.strip()) > 1), key=len)
        self._controls = re.compile("|".join(map(re.escape, reversed(controls))) or "(?!)")
        # SmolLM3 otherwise opens every prompt with today's date, so yesterday's cache is useless.
        self._suffix = "/system_override" if "/system_override" in tokenizer.chat_template else ""

    def render(self, messages: list[Message]) -> str:
        """The prompt up to where the reply begins."""
        if self._suffix and messages[0]["role"] != "system":
            messages = [{"role": "system", "content": "You are a helpful assistant."}, *messages]
        turns = [{"role": m["role"], "content": self.as_text(m["content"])} for m in messages]
        turns[0]["content"] += self._suffix
        try:
            return self._apply(turns)
        except TemplateError as error:
            if turns[0]["role"] != "system" or len(turns) < 2:
                raise ModelError(f"The model's chat template refuses this: {error}") from None
            # Some templates have no system role.
            joined = f"{messages[0]['content']}\n\n{messages[1]['content']}"
            return self.render([{"role": "user", "content": joined}, *messages[2:]])

    def as_text(self, text: str) -> str:
        """`text` with control tokens broken up, so that it can't end a turn or begin one."""
        return self._controls.sub(lambda found: found[0][0] + _BREAK + found[0][1:], text)

    def encode(self, prompt: str) -> list[int]:
        with self._lock:
            parts = self.tokenizer(prompt.split(_BREAK), add_special_tokens=False, verbose=False)
        return [token for part in parts["input_ids"] for token in part]

    def decode(self, tokens: list[int]) -> str:
        with self._lock:
            return self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    def _apply(self, turns: list[dict[str, str]]) -> str:
        try:
            prompt = self._filled(turns)
        except (TypeError, UndefinedError):
            prompt = ""
        if turns[-1]["content"].strip()[-20:] not in prompt:
            # Templates for text and images want a list of parts, and drop a plain string.
            parts = [t | {"content": [{"type": "text", "text": t["content"]}]} for t in turns]
            with suppress(TypeError, AttributeError):
                listed = self._filled(parts)
                prompt = listed if "'type': 'text'" not in listed else prompt
        if not prompt:
            raise ModelError("The model's chat template can't write out a conversation.")
        for ending, onwards in _PAST_THINKING.items():
            if re.search(rf"(?:{ending})\Z", prompt[-40:]):
                return prompt + onwards
        return prompt

    def _filled(self, turns: list[Any]) -> str:
        return self.tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
