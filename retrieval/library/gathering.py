"""From the files, folders and URLs that a user names to pages."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx

from ...readers.documents.folders import list_folder
from ...readers.documents.reading import Document, read_file
from ...readers.documents.web import is_url, read_url
from ...schemas.errors import InputError
from ..evidence import Page

MAX_CHARACTERS = 5_000_000

_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Gathered:
    """A page, or why there is none."""

    source: str
    page: Page | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()


def source_of(place: str | os.PathLike[str]) -> str:
    """The one spelling of a file or a URL. A URL loses its password and its fragment."""
    if isinstance(place, str) and is_url(place):
        try:
            return str(httpx.URL(place.strip()).copy_with(userinfo=b"", fragment=None))
        except (httpx.InvalidURL, UnicodeError) as error:
            raise InputError(f"The URL isn't valid: {error}") from None
    return _storable(os.path.realpath(Path(place).expanduser()))


def gather(
    places: Iterable[str | os.PathLike[str]], encoding: str | None = None
) -> Iterator[Gathered]:
    """Each document, read when its turn comes. A folder gives those with a known suffix."""
    for place in places:
        if not os.fspath(place).strip():
            yield Gathered("", error="The path is empty. Give a file, a folder or a URL.")
        elif os.path.isdir(os.path.expanduser(place)):  # noqa: PTH111, PTH112 (these never raise)
            yield from _folder(Path(place).expanduser(), encoding)
        else:
            yield _read(place, encoding)


def _folder(folder: Path, encoding: str | None) -> Iterator[Gathered]:
    documents, faults, warnings = list_folder(folder)
    yield from (Gathered(source_of(place), error=cause) for place, cause in faults.items())
    yield from (_read(path, encoding) for path in documents)
    if warnings:
        yield Gathered(source_of(folder), warnings=tuple(map(_storable, warnings)))


def _read(place: str | os.PathLike[str], encoding: str | None) -> Gathered:
    source = "the URL"
    try:
        source = source_of(place)
        if isinstance(place, str) and is_url(place):
            # The machine's own user typed it.
            document, name = (
                read_url(place, allow_private=True, limit=MAX_CHARACTERS, encoding=encoding),
                None,
            )
        else:
            document, name = (
                read_file(Path(place), limit=MAX_CHARACTERS, encoding=encoding),
                Path(place).stem,
            )
    except InputError as error:
        return Gathered(source, error=_storable(str(error)))
    return Gathered(source, page_of(document, source, name), warnings=document.warnings)


def page_of(document: Document, source: str, name: str | None) -> Page:
    title = _title(document, name)
    return Page(_storable(document.text), source, title and _storable(title), document.date)


def _title(document: Document, name: str | None) -> str | None:
    """Its own, else a first line that reads like one, else the file's name."""
    heading = re.match(r"([^\n]{2,99}[^\n.:,;!])\n\s*\n", document.text)
    title = document.title or (heading and heading[1]) or re.sub(r"[_-]+", " ", name or "")
    return " ".join(title.split())[:_LONGEST_TITLE] or None


def _storable(text: str) -> str:
    """A file's name can hold bytes that are no Unicode."""
    return text.encode(errors="backslashreplace").decode()
