"""What the frozen layers compute, kept on disk so that no run computes it twice."""

import hashlib
import shutil
import sqlite3
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from ...classifiers.encoder.keeping import writing
from ...classifiers.encoder.manifest import Base
from ...classifiers.encoder.network import TRY_ANOTHER, Network
from ...classifiers.encoder.windows import Window, by_length
from ...schemas.errors import InputError
from .folders import states_folder
from .progress import Progress

_HALF = torch.finfo(torch.float16).max


class Frozen:
    """Token states after `layer` layers, and features before any tuning, by base and tokens."""

    def __init__(self, network: Network, base: Base, layer: int) -> None:
        self.network, self.layer = network, layer
        self.keeps_states = layer > 0
        self._width: int = network.model.config.hidden_size
        self._path = states_folder() / f"{base.revision}-{network.precision}-v1.sqlite"
        with _writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._db = _opened(self._path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:  # Damaged, and it holds nothing that can't be made again.
                self._path.unlink()
                self._db = _opened(self._path)

    def close(self) -> None:
        self._db.close()

    def plan(self, windows: Sequence[Window], progress: Progress) -> list[str]:
        """Add the work that the cache doesn't save. Returns a warning if the disk is too small."""
        self._check(windows[0])
        tokens = sum(len(w.ids) for w in windows if self.layer and not self._has(self._state(w)))
        unread = sum(len(w.ids) for w in windows if not self._has(self._feature(w)))
        progress.left += tokens * self.layer + unread * (self.network.layout.layers - self.layer)
        needed, free = tokens * self._width * 2, shutil.disk_usage(self._path.parent).free
        if needed <= free / 2 or not self.keeps_states:
            return []
        self.keeps_states = False
        return [
            f"Caching the frozen layers takes {needed / 1e9:.1f} GB, and only {free / 1e9:.1f} GB "
            "of the disk is free. They were computed anew for each epoch, which is slower."
        ]

    def features(self, examples: Sequence[Sequence[Window]], progress: Progress) -> Tensor:
        """Each example's features under the base as it is. Call it before any tuning."""
        unread = {key: w for e in examples for w in e if not self._has(key := self._feature(w))}
        keys, windows, done = list(unread), list(unread.values()), 0
        progress.resume()
        for batch in by_length([len(window.ids) for window in windows]):
            chosen = [windows[at] for at in batch]
            work = sum(
                len(w.ids) * (self.network.layout.layers - self.layer * self._has(self._state(w)))
                for w in chosen
            )
            with torch.no_grad():
                found = self.network.features(chosen, self.layer, self.states(chosen))
            self._put({keys[at]: f.mean(0) for at, f in zip(batch, found, strict=True)})
            done += len(batch)
            progress.advance(work, f"read {done:,} of {len(windows):,} passages")
        return torch.stack(
            [pooled(each, [self._get(self._feature(w)).float() for w in each]) for each in examples]
        )

    def states(self, windows: Sequence[Window]) -> list[Tensor] | None:
        """The states of these windows, in half precision whether or not they were cached."""
        if not self.layer:
            return None
        keys = [self._state(window) for window in windows]
        new: dict[bytes, Tensor] = {}
        if lacking := {k: w for k, w in zip(keys, windows, strict=True) if not self._has(k)}:
            training = self.network.model.training
            self.network.model.eval()
            with torch.no_grad():
                found = self.network.states(list(lacking.values()), self.layer)
            self.network.model.train(training)
            new = {
                k: _half(s[: len(w.ids)]) for (k, w), s in zip(lacking.items(), found, strict=True)
            }
            if self.keeps_states:
                self._put(new)
        return [new[k] if k in new else self._get(k).view(-1, self._width) for k in keys]

    @torch.no_grad()
    def _check(self, window: Window) -> None:
        """Starting in the middle relies on how a family is written, so it is tried out first."""
        network = self.network
        try:
            whole = network.features([window])[0]
            states = list(network.states([window], self.layer)) if self.layer else None
            same = torch.allclose(
                whole, network.features([window], self.layer, states)[0], atol=1e-2
            )
        except (TypeError, ValueError, IndexError, AttributeError):
            same = False
        if not same:
            raise InputError(f"This base's layers can't be run one at a time. {TRY_ANOTHER}")

    def _state(self, window: Window) -> bytes:
        return _key(self.layer, window.ids, window.types)

    def _feature(self, window: Window) -> bytes:
        layout = self.network.layout
        pooling = (layout.layers, layout.pooling, layout.pooled_layers)
        return _key(self.layer, pooling, window.ids, window.types, window.judged)

    def _has(self, key: bytes) -> bool:
        return self._db.execute("SELECT 1 FROM kept WHERE key = ?", [key]).fetchone() is not None

    def _get(self, key: bytes) -> Tensor:
        (value,) = self._db.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone()
        return torch.frombuffer(bytearray(value), dtype=torch.float16)

    def _put(self, tensors: dict[bytes, Tensor]) -> None:
        rows = [(key, _half(tensor).numpy().tobytes()) for key, tensor in tensors.items()]
        with _writing(self._path), self._db:
            self._db.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)


def pooled(windows: Sequence[Window], means: Sequence[Tensor]) -> Tensor:
    """A text's features from those of its windows, as the heads get them after training."""
    sizes = torch.tensor([float(len(window.judged)) for window in windows], device=means[0].device)
    return sizes / sizes.sum() @ torch.stack(list(means))


def _half(tensor: Tensor) -> Tensor:
    return tensor.cpu().clamp(-_HALF, _HALF).half()


def _key(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()[:16]


def _opened(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=120)
    db.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)")
    return db


@contextmanager
def _writing(path: Path) -> Generator[None]:
    with writing(path.parent):
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from error
