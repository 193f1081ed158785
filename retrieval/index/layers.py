"""Embeddings from the middle layers of an encoder, which hold more of a text's form than its last.

A sentence embedder is trained to keep the topic, and a fallacy is not a topic.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MIDDLE_LAYERS = "roberta-middle-layers"

_REPOSITORY = "FacebookAI/roberta-base"
_FIRST, _LAST = 6, 9
_MOST_TOKENS = 512
_TOKENS_A_BATCH = 2048


class MiddleLayers:
    """The mean of roberta-base's layers 6 to 9 over a text's tokens. Later layers never load."""

    def __init__(self, *, local_files_only: bool) -> None:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        self._tokenizer: Any = AutoTokenizer.from_pretrained(
            _REPOSITORY, local_files_only=local_files_only
        )
        # It would list every weight that is left out on purpose.
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        try:
            self._encoder: Any = AutoModel.from_pretrained(
                _REPOSITORY,
                local_files_only=local_files_only,
                use_safetensors=True,
                num_hidden_layers=_LAST,
                add_pooling_layer=False,
            )
        finally:
            logging.set_verbosity(verbosity)

    def embed_documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text, of which the first 512 tokens are read."""
        tokens = self._tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS)["input_ids"]
        rows = np.zeros((len(texts), self._encoder.config.hidden_size), dtype=np.float32)
        for batch, states, real in self._batches(tokens):
            rows[batch] = ((states * real).sum(1) / real.sum(1)).numpy()
        return rows

    def word_states(self, texts: list[list[str]]) -> list[NDArray[np.float32]]:
        """For each list of words, a row for each word that begins within the first 512 tokens."""
        spaced = [[f" {word}" for word in words] for words in texts]
        tokens = self._tokenizer(
            spaced, is_split_into_words=True, truncation=True, max_length=_MOST_TOKENS
        )
        found: dict[int, NDArray[np.float32]] = {}
        for batch, states, _ in self._batches(tokens["input_ids"]):
            for at, rows in zip(batch, states.numpy(), strict=True):
                words = tokens.word_ids(at)
                found[at] = rows[[words.index(word) for word in sorted(set(words) - {None})]]
        return [found[at] for at in range(len(texts))]

    def _batches(self, tokens: list[list[int]]) -> Iterator[tuple[list[int], Any, Any]]:
        """Texts of like length: their places, their tokens' states, and which aren't padding."""
        import torch

        waiting = sorted(range(len(tokens)), key=lambda at: -len(tokens[at]))
        while waiting:
            size = _TOKENS_A_BATCH // len(tokens[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            padded = self._tokenizer.pad(
                {"input_ids": [tokens[at] for at in batch]}, return_tensors="pt", verbose=False
            )
            with torch.inference_mode():
                layers = self._encoder(**padded, output_hidden_states=True).hidden_states
                mean = torch.stack(layers[_FIRST:]).mean(0)
            yield batch, mean, padded["attention_mask"].unsqueeze(-1)
