"""The keys and values of fixed prompts on disk, so that a new process starts warm."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ...schemas.home import cache_folder

FORMAT = 1
LIMIT_BYTES = 2 * 10**9


class PrefixFiles:
    """One safetensors file a prefix. A missing, damaged or unwritable file only costs time."""

    def __init__(self, model: str, device: str) -> None:
        self._model, self._device = model, device

    def load(self, tokens: list[int]) -> Tensor | None:
        path = self._path(tokens)
        try:
            with safe_open(path, "pt", backend="pread") as stored:
                chunk: Tensor = stored.get_tensor("prefix")
                if (stored.metadata() or {}).get("sha256") != _digest(chunk):
                    raise OSError("damaged")
            path.touch()
        except (OSError, SafetensorError):
            with suppress(OSError):
                path.unlink()
            return None
        return chunk.to(self._device)

    def save(self, tokens: list[int], chunks: list[Tensor]) -> None:
        path = self._path(tokens)
        partial = path.with_suffix(f".{os.getpid()}.partial")
        with suppress(OSError, SafetensorError):
            if path.exists():
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            chunk = torch.cat(chunks, dim=3).cpu()
            try:
                save_file({"prefix": chunk}, partial, metadata={"sha256": _digest(chunk)})
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
            total = 0
            for file in sorted(path.parent.iterdir(), key=lambda file: -file.stat().st_mtime):
                total += file.stat().st_size
                if total > LIMIT_BYTES:
                    file.unlink()

    def _path(self, tokens: list[int]) -> Path:
        key = hashlib.sha256(f"{self._model}{tokens}".encode()).hexdigest()
        return cache_folder("prefixes") / f"v{FORMAT}-{key}.safetensors"


def _digest(chunk: Tensor) -> str:
    return hashlib.sha256(chunk.view(torch.uint8).numpy().data).hexdigest()
