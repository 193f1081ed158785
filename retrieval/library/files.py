"""A library on disk: a header, and a JSON file a document, each only ever replaced whole."""

import json
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from ...readers.text.passages import Span, passages
from ...schemas.errors import StoreError, invalid
from ..evidence import Page
from ..store.records import digest

FORMAT = 1
HEADER = "library.json"
DOCUMENTS = "documents"

Record = TypeVar("Record", bound=BaseModel)


class Header(BaseModel):
    format: Literal[1] = FORMAT
    embedder: str


class Kept(BaseModel):
    """One document's file."""

    format: Literal[1] = FORMAT
    source: str
    title: str | None = None
    date: str | None = None
    text: str
    # Cutting a large library into passages takes seconds, so the cuts are kept. They count only
    # while `cut_from` is the hash of the text.
    passages: list[Span] = []
    cut_from: str = ""


@dataclass(frozen=True)
class Entry:
    """A document as it is searched."""

    page: Page
    passages: list[Span]
    # Changes with anything that an index holds of it.
    version: str

    def indexed(self, span: Span) -> str:
        """A passage under its title, since it may only say "he" or "it"."""
        text = " ".join(self.page.text[span[0] : span[1]].split())
        return f"{self.page.title}: {text}" if self.page.title else text


@dataclass(frozen=True, eq=False)
class Shelf:
    """A library at one moment, by file name. `stamps` tell whether a file has changed since."""

    entries: Mapping[str, Entry]
    stamps: Mapping[str, tuple[int, ...]]

    @cached_property
    def by_version(self) -> dict[str, Entry]:
        return {entry.version: entry for entry in self.entries.values()}


_shelves: dict[Path, Shelf] = {}
_MOST_SHELVES = 16
_reading = threading.Lock()


def read_shelf(folder: Path) -> Shelf:
    """What the library holds now. Only the files that have changed are read again."""
    with _reading:
        known = _shelves.pop(folder, None) or Shelf({}, {})
        if (stamps := _stamps(folder / DOCUMENTS)) != known.stamps:
            entries: dict[str, Entry] = {}
            for name in sorted(stamps):
                # Another process may have removed it meanwhile.
                with suppress(FileNotFoundError):
                    same = known.stamps.get(name) == stamps[name] and known.entries.get(name)
                    entries[name] = same or _entry(read(folder / DOCUMENTS / name, Kept))
            known = Shelf(entries, stamps)
        _shelves[folder] = known
        if len(_shelves) > _MOST_SHELVES:
            del _shelves[next(iter(_shelves))]
        return known


def file_of(folder: Path, source: str) -> Path:
    return folder / DOCUMENTS / f"{digest(source)}.json"


def kept(page: Page) -> Kept:
    about = {"source": page.source, "title": page.title, "date": page.date, "text": page.text}
    return Kept.model_validate(
        about | {"passages": passages(page.text), "cut_from": digest(page.text)}
    )


def read(path: Path, kind: type[Record]) -> Record:
    try:
        fields: Any = json.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
            raise StoreError(
                f"{path} has format {fields['format']!r}, and this Rhetograph reads format "
                f"{FORMAT}. Upgrade Rhetograph."
            )
        return kind.model_validate(fields)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise StoreError(f"Can't read {path}: {error.strerror}. Check its permissions.") from error
    except ValueError as error:
        fault = invalid("file", error) if isinstance(error, ValidationError) else f"{error}."
        raise StoreError(
            f"{path} is damaged. {fault} Mend it, or delete it and add its document again."
        ) from None


def write(path: Path, record: BaseModel) -> None:
    """Replace the file in one step, so that a killed writer leaves the old one whole."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(".draft")
    with draft.open("wb") as file:
        file.write(record.model_dump_json().encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _stamps(folder: Path) -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    try:
        found = list(os.scandir(folder))
    except FileNotFoundError:
        return stamps
    except OSError as error:
        raise StoreError(f"Can't read {folder}: {error.strerror}. Check its permissions.") from None
    for each in found:
        if each.name.endswith(".json") and not each.name.startswith("."):
            with suppress(FileNotFoundError):
                stat = each.stat()
                stamps[each.name] = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
    return stamps


def _entry(record: Kept) -> Entry:
    text = digest(record.text)
    spans = record.passages if record.cut_from == text else passages(record.text)
    page = Page(record.text, record.source, record.title, record.date)
    return Entry(page, spans, digest(record.source, record.title, text, spans))
