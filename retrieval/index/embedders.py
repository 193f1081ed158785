"""The sentence-transformers models: embedders, and the cross-encoder that reranks."""

import json
import re
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import ModelError
from ..store.records import digest
from .layers import MIDDLE_LAYERS, MiddleLayers
from .syntax import SYNTAX, SyntaxGraph, load_parser

Vectors = NDArray[np.float32]
Loaded = TypeVar("Loaded")

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/stsb-roberta-base"
HASHED = "hashed"
_HASHED_WIDTH = 512
_SAVED = "config_sentence_transformers.json"

# Tokenizers can't be shared between threads, and a model should load only once.
_one_at_a_time = threading.RLock()


def identity(embedder: str) -> str:
    """A key that changes when the embedder does, also when a local one is trained again."""
    folder = Path(embedder).expanduser()
    if embedder == HASHED or not folder.is_dir():
        return digest(embedder, *filter(None, prefixes(embedder)))
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
    return digest(stamps, *filter(None, prefixes(embedder)))


@lru_cache(maxsize=16)
def prefixes(embedder: str) -> tuple[str, str]:
    """What a model such as E5 was saved to want before a query, and before a passage."""
    if embedder in (HASHED, DEFAULT_EMBEDDER, MIDDLE_LAYERS, SYNTAX):
        return "", ""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A model that can't be had is reported when it is loaded.
    with suppress(Exception):
        path = Path(embedder).expanduser() / _SAVED
        if not path.parent.is_dir():
            cached = try_to_load_from_cache(embedder, "config.json")
            here = isinstance(cached, str)
            path = (
                Path(cached).with_name(_SAVED) if here else Path(hf_hub_download(embedder, _SAVED))
            )
        saved = json.loads(path.read_bytes())
        # sentence-transformers sends a default prompt itself.
        prompts = {} if saved.get("default_prompt_name") else saved["prompts"]
        return prompts.get("query", ""), prompts.get("document") or prompts.get("passage", "")
    return "", ""


def encode(texts: Sequence[str], embedder: str) -> Vectors:
    """One row of unit length for each text."""
    if embedder == HASHED:
        vectors = np.stack([_hashed(text) for text in texts])
    else:
        with _one_at_a_time:
            rows = _embedder(embedder, identity(embedder)).embed_documents(list(texts))
        vectors = np.asarray(rows, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def rerank(text: str, candidates: Sequence[str]) -> list[float]:
    """The cross-encoder's similarity of `text` to each candidate, from 0 to 1."""
    pairs = [(text, candidate) for candidate in candidates]
    with _one_at_a_time:
        scores = _cross_encoder().predict(pairs, batch_size=16, show_progress_bar=False)
    return [float(score) for score in scores]


def _hashed(text: str) -> Vectors:
    """Counts of words and word pairs. It needs no download, and knows no synonyms."""
    words = re.findall(r"\w+", text.casefold()) or [text]
    terms = [*words, *map(" ".join, pairwise(words))]
    slots = [zlib.crc32(term.encode(errors="replace")) % _HASHED_WIDTH for term in terms]
    return np.sqrt(np.bincount(slots, minlength=_HASHED_WIDTH)).astype(np.float32)


@lru_cache(maxsize=3)
def _embedder(name: str, identity: str) -> Any:
    if name == SYNTAX:
        parser, layers = load_parser(), _embedder(MIDDLE_LAYERS, digest(MIDDLE_LAYERS))
        return SyntaxGraph(parser, layers.word_states)
    if name == MIDDLE_LAYERS:
        return _load(name, lambda how: MiddleLayers(local_files_only=how["local_files_only"]))
    from langchain_huggingface import HuggingFaceEmbeddings

    path = str(Path(name).expanduser()) if name.startswith("~") else name
    return _load(name, lambda how: HuggingFaceEmbeddings(model_name=path, model_kwargs=how))


@lru_cache(maxsize=1)
def _cross_encoder() -> Any:
    from sentence_transformers import CrossEncoder

    return _load(CROSS_ENCODER, lambda how: CrossEncoder(CROSS_ENCODER, **how))


def _load(name: str, make: Callable[[dict[str, Any]], Loaded]) -> Loaded:
    """Load from the disk if the model is there, so that no request is made; else download it."""
    from transformers.utils import logging

    def attempt(offline: bool) -> Loaded:
        safe = {"trust_remote_code": False, "model_kwargs": {"use_safetensors": True}}
        return make({"local_files_only": offline, **safe})

    bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        return attempt(offline=True)
    except Exception:
        pass
    finally:
        if bars:
            logging.enable_progress_bar()
    try:
        return attempt(offline=False)
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(
            f"Can't load the embedding model {name!r}: {cause} Check the name, and "
            f"the network on its first use. The embedder {HASHED!r} needs no download."
        ) from error
