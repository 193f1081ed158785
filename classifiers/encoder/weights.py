"""Finding a set of weights by its name or folder."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...schemas.errors import InputError, invalid, unknown
from ...schemas.home import data_folder, is_name
from .manifest import FORMAT, TASKS, Head, Manifest

MANIFEST = "manifest.json"
TENSORS = "weights.safetensors"
HASHES = "trained_on.txt"
CARD = "README.md"
SHIPPED = Path(__file__).resolve().parents[1] / "shipped"

_RESTORE = "Train or import them again."


@dataclass(frozen=True)
class Weights:
    """A set of weights on disk."""

    name: str
    folder: Path
    manifest: Manifest

    @property
    def id(self) -> str:
        """What changes when they are trained anew."""
        return self.manifest.sha256[:16]

    @property
    def shipped(self) -> bool:
        """Whether they came with Rhetograph."""
        return self.folder.parent == SHIPPED

    def head(self, name: str | None = None) -> Head:
        """The head with this name, or the only one."""
        heads = {head.name: head for head in self.manifest.heads}
        if name is None and len(heads) == 1:
            return self.manifest.heads[0]
        if name in heads:
            return heads[name]
        fault = f"weren't trained for {name}" if name else "have several heads"
        graphs = (f"{x}_encoder" if x in TASKS else "classify" for x in heads)
        raise InputError(
            f"The weights {self.name!r} {fault}. Use them with {' or '.join(graphs)}, "
            "or train others with `rhetograph train`."
        )

    def was_trained_on(self, text: str) -> bool:
        """Whether a training row had these words, whatever their case and punctuation."""
        return text_hash(text) in self._hashes

    def summary(self) -> dict[str, Any]:
        """The manifest as JSON, with where the weights are, and their taxonomies by name."""
        about = {"name": self.name, "id": self.id, "folder": str(self.folder)}
        fields = self.manifest.model_dump(mode="json", exclude={"sha256"})
        for head in fields["heads"]:
            head["taxonomy"] = head["taxonomy"] and head["taxonomy"]["name"]
        size = sum(path.stat().st_size for path in self.folder.iterdir())
        return about | {"shipped": self.shipped, "bytes": size} | fields

    def tensor_bytes(self) -> bytes:
        """The tensors' file, checked against the manifest."""
        content = self._file(TENSORS)
        if hashlib.sha256(content).hexdigest() != self.manifest.sha256:
            raise InputError(f"The weights {self.name!r} don't match their manifest. {_RESTORE}")
        return content

    @cached_property
    def _hashes(self) -> frozenset[str]:
        return frozenset(self._file(HASHES).decode("ascii", "replace").split())

    def _file(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            fault = f"Can't read {name} of the weights {self.name!r}: {error.strerror}."
            raise InputError(f"{fault} {_RESTORE}") from error


def text_hash(text: str) -> str:
    """Twelve hex digits: enough to recognise a text, and too few to hold it."""
    words = " ".join(re.findall(r"\w+", text.casefold())) or text.strip()
    return hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:12]


def find_weights(weights: str | Path) -> Weights:
    """The weights with this name, or in this `Path`. A string never opens a path."""
    if isinstance(weights, Path):
        folder = weights.expanduser().resolve()
        if not (folder / MANIFEST).is_file():
            raise InputError(f"There are no weights in {weights}: it has no {MANIFEST}.")
        return _opened(folder.name, folder)
    if is_name(weights):
        for folder in (own_folder(weights), replaced_folder(weights), SHIPPED / weights):
            if (folder / MANIFEST).is_file():
                return _opened(weights, folder)
    names = weights_names()
    fault = unknown("weights", weights, names) if names else f"Unknown weights {weights!r}."
    raise InputError(f"{fault} To make some, run: rhetograph train NAME FILE")


def weights_names() -> list[str]:
    """The weights that can be opened by name."""
    found = (*SHIPPED.glob(f"*/{MANIFEST}"), *data_folder("weights").glob(f"*/{MANIFEST}"))
    names = {path.parent.name.removesuffix(".old") for path in found}
    return sorted(filter(is_name, names))


def own_folder(name: str) -> Path:
    return data_folder("weights") / name


def replaced_folder(name: str) -> Path:
    """Where weights stand while new ones take their place, and stay if that is interrupted."""
    return data_folder("weights") / f"{name}.old"


def _opened(name: str, folder: Path) -> Weights:
    try:
        table = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Can't read the manifest of {name!r}: {error}. {_RESTORE}") from error
    if isinstance(table, dict) and table.get("format") != FORMAT:
        raise InputError(
            f"The weights {name!r} have format {table.get('format')!r}, and this version reads "
            f"format {FORMAT}. Upgrade Rhetograph."
        )
    try:
        return Weights(name, folder, Manifest.model_validate(table))
    except ValidationError as error:
        raise invalid(f"manifest of the weights {name!r}", error) from error
