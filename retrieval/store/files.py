"""A store on disk: one JSONL file that is only ever replaced whole, and a log of explanations."""

import json
import os
import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter, ValidationError

from ...schemas.errors import StoreError, invalid
from .records import Example, Explanation, Header, Kind, Pattern, Record, digest, wording

STORE_FILE = "store.jsonl"
LOG_FILE = "explanations.jsonl"
LOCK_FILE = ".lock"
LOCK_SECONDS = 600

_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])
_reading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Contents:
    """A store at one moment."""

    header: Header
    records: dict[str, Record]

    @cached_property
    def examples(self) -> dict[str, Example]:
        return {key: r for key, r in self.records.items() if isinstance(r, Example)}

    @cached_property
    def patterns(self) -> dict[str, Pattern]:
        return {key: r for key, r in self.records.items() if isinstance(r, Pattern)}

    @cached_property
    def fingerprint(self) -> str:
        return digest(sorted(self.examples))

    @cached_property
    def revision(self) -> str:
        others = (r for r in self.records.values() if not isinstance(r, Example))
        return digest(self.fingerprint, [record.model_dump() for record in others])

    @cached_property
    def copies(self) -> dict[str, set[str]]:
        """The ids of the examples, by their wording."""
        found: dict[str, set[str]] = {}
        for key, example in self.examples.items():
            found.setdefault(wording(example.text), set()).add(key)
        return found


def read(path: Path) -> Contents:
    """What the file holds now. It is parsed again only when it has changed."""
    try:
        with _reading:
            return _parse(path, _version(path))
    except OSError as error:
        raise StoreError(f"Can't read {path}: {error.strerror}. Check its permissions.") from error


def is_store(path: Path) -> bool:
    """Whether the file begins as a store or an export does."""
    with suppress(OSError, ValueError, TypeError, KeyError), path.open("rb") as file:
        first = json.loads(file.readline(2_000_000))
        return first["kind"] == "store" and "format" in first
    return False


def _version(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@lru_cache(maxsize=8)
def _parse(path: Path, version: tuple[int, ...]) -> Contents:
    first, *lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    number = 1
    records: dict[str, Record] = {}
    try:
        _refuse_newer(first, path)
        header = Header.model_validate_json(first)
        for line in lines:
            number += 1
            if line.strip():
                record = _RECORD.validate_json(line)
                records[record.id] = record
    except ValidationError as error:
        fault = invalid(f"line {number} of {path}", error)
        raise StoreError(f"{fault} Mend that line, or restore the file from a copy.") from None
    return Contents(header, records)


def _refuse_newer(first: bytes, path: Path) -> None:
    with suppress(ValueError, TypeError, KeyError):
        if (found := json.loads(first)["format"]) > Header().format:
            raise StoreError(
                f"{path} has format {found}, and this Rhetograph reads format "
                f"{Header().format}. Upgrade Rhetograph."
            )


def write(path: Path, header: Header, records: Iterable[Record]) -> None:
    """Replace the file in one step, so that a killed writer leaves the old one whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(header.model_dump_json(exclude_none=True) + "\n")
            for record in records:
                fields = {"kind": record.kind, **record.model_dump(exclude_defaults=True)}
                file.write(json.dumps(fields, ensure_ascii=False) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(folder: Path) -> Generator[None]:
    """Be the only writer in `folder`, which is made if it is missing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK_FILE, timeout=LOCK_SECONDS):
            yield
    except Timeout:
        raise StoreError(
            f"Another process has been writing to {folder} for {LOCK_SECONDS} seconds. "
            "Let it finish or stop it, then try again."
        ) from None
    except OSError as error:
        raise StoreError(
            f"Can't write to {folder}: {error.strerror or error}. "
            "Check its permissions and free space."
        ) from error


def read_log(path: Path) -> dict[str, Explanation]:
    """The logged explanations, by example."""
    try:
        return _parse_log(path, _version(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}


@lru_cache(maxsize=8)
def _parse_log(path: Path, version: tuple[int, ...]) -> dict[str, Explanation]:
    found: dict[str, Explanation] = {}
    for line in path.read_bytes().split(b"\n"):
        # A killed writer can leave half a line. That explanation is just written again.
        with suppress(ValidationError):
            entry = Explanation.model_validate_json(line)
            found.setdefault(entry.example, entry)
    return found


def append_log(path: Path, entry: Explanation) -> None:
    with writing(path.parent), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
        file.write(entry.model_dump_json().encode() + b"\n")


def explained(record: Kind, log: dict[str, Explanation]) -> Kind:
    """`record` with its logged explanation, if it is an example with none of its own."""
    bare = log and isinstance(record, Example) and not record.explanation
    entry = log.get(record.id) if bare else None
    if entry is None:
        return record
    return record.model_copy(update={"explanation": entry.text, "explained_by": entry.model})
