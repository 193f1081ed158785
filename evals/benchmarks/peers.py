"""The engines that the embedded model is timed against. They answer our graphs' own prompts."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...models.backends.base import Reply, Request, Settings
from ...models.local.engine import engine_for
from ...models.local.files import model_folder
from ...models.model import Model
from ...models.parsing.reading import read
from ...schemas.results import Usage

# A peer is handed the same opening as our engine, and generates only the label.
_OPENING = '{"label": "'
_LABEL_TOKENS = 16

# From a prompt, a token cap and a stop string to the text and its number of tokens.
_Generate = Callable[[str, int, str | None], tuple[str, int]]


class _Peer:
    def __init__(self, name: str, source: str, generate: _Generate) -> None:
        self.name = self.identity = name
        self._template, self._generate = engine_for(source).template, generate

    def chat_model(self, settings: Settings) -> Any:
        raise NotImplementedError("A peer only answers a graph's requests.")

    def send(self, request: Request) -> Reply:
        prompt = self._template.render(request.messages)
        if request.form is None:
            text, tokens = self._generate(prompt, request.length, None)
            return Reply(text=text, usage=Usage(calls=1, output_tokens=tokens))
        label, tokens = self._generate(prompt + _OPENING, _LABEL_TOKENS, '"')
        text = _OPENING + label.partition('"')[0] + '"}'
        # An unreadable reply is not asked for again, which would count against the peer's time.
        ending = "complete" if read(text, request.form) else "refused"
        return Reply(text=text, ending=ending, usage=Usage(calls=1, output_tokens=tokens))


def stock_pipeline(source: str) -> Model:
    """A float32 transformers pipeline, with its key-value cache on."""
    import transformers

    library: Any = transformers
    pipeline = library.pipeline(
        "text-generation", str(model_folder(source, weights=True)), dtype="float32", device="cpu"
    )

    def generate(prompt: str, limit: int, stop: str | None) -> tuple[str, int]:
        text = pipeline(
            prompt,
            max_new_tokens=limit,
            do_sample=False,
            use_cache=True,
            return_full_text=False,
            add_special_tokens=False,
            **({"stop_strings": [f"{stop}}}"], "tokenizer": pipeline.tokenizer} if stop else {}),
        )[0]["generated_text"]
        return text, len(pipeline.tokenizer.encode(text, add_special_tokens=False))

    return Model(_Peer("stock", source, generate))


def llama_cpp(source: str, gguf: Path) -> Model:
    """llama-cpp-python on every core. It keeps the last prompt's beginning by itself."""
    import psutil

    cores = psutil.cpu_count(logical=False)
    llama = importlib.import_module("llama_cpp").Llama(
        str(gguf), n_ctx=2048, n_threads=cores, n_threads_batch=cores, verbose=False
    )

    def generate(prompt: str, limit: int, stop: str | None) -> tuple[str, int]:
        tokens = llama.tokenize(prompt.encode(), add_bos=False, special=True)
        done = llama.create_completion(tokens, max_tokens=limit, temperature=0, stop=stop)
        return done["choices"][0]["text"], done["usage"]["completion_tokens"]

    return Model(_Peer("llama.cpp", source, generate))
