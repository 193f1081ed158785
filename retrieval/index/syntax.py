"""Embeddings of a text's grammar: RoBERTa's word states, passed along the dependency tree.

The graph network has one layer, and isn't trained. Each kind of relation scrambles what it carries
in its own fixed way, so two texts are near when like words stand in like relations.
"""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import InputError
from .masking import is_content

SYNTAX = "roberta-dependency-graph"
PARSER = "en_core_web_sm"

Array = NDArray[np.float32]

# More than the encoder reads. The parser's memory grows with the length.
_MOST_CHARACTERS = 4000
# What a content word becomes, by its part of speech.
_STAND_INS = {"VERB": "do", "ADJ": "such", "ADV": "somehow", "PROPN": "someone", "NUM": "two"}


def load_parser() -> Any:
    """spaCy's small English pipeline. Raises `InputError` if it isn't installed."""
    try:
        import spacy

        return spacy.load(PARSER, exclude=["ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise InputError(
            "The syntax retriever needs a dependency parser. Run: pip install "
            f"'rhetograph[syntax]' && python -m spacy download {PARSER}"
        ) from error


class SyntaxGraph:
    """`word_states` gives, for each list of words, a row for each word that the encoder read."""

    def __init__(self, parser: Any, word_states: Callable[[list[list[str]]], list[Array]]) -> None:
        self._parser, self._word_states = parser, word_states

    def embed_documents(self, texts: Sequence[str]) -> Array:
        """A row for each text. It is parsed as it stands, and encoded without its content words."""
        plain = (" ".join(text.split())[:_MOST_CHARACTERS] or "." for text in texts)
        trees = list(self._parser.pipe(plain))
        states = self._word_states([[_masked(word) for word in tree] for tree in trees])
        return np.stack([_pooled(tree, rows) for tree, rows in zip(trees, states, strict=True)])


def _masked(word: Any) -> str:
    folded = word.lower_.replace("’", "'")
    return _STAND_INS.get(word.pos_, "thing") if is_content(folded) else folded


def _pooled(tree: Any, states: Array) -> Array:
    count, width = states.shape
    edges = [(w.i, w.head.i, w.dep_) for w in tree[:count] if w.i != w.head.i < count]
    # A few of RoBERTa's dimensions are huge in every word, and would drown the others.
    nodes = np.tanh(states / np.maximum(np.median(np.abs(states), axis=1, keepdims=True), 1e-6) / 2)
    heard, neighbours = np.zeros_like(nodes), np.zeros((count, 1), dtype=np.float32)
    for child, head, relation in edges:
        heard[head] += _signs(f"{relation} up", width) * nodes[child]
        heard[child] += _signs(f"{relation} down", width) * nodes[head]
        neighbours[[child, head]] += 1
    return np.tanh(nodes + heard / np.sqrt(np.maximum(neighbours, 1))).mean(axis=0)


@cache
def _signs(relation: str, width: int) -> Array:
    # NumPy promises the same numbers in every version only for this older generator.
    chance = np.random.RandomState(zlib.crc32(relation.encode()))
    return chance.choice([-1, 1], width).astype(np.float32)
