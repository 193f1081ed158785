"""`Library`: a named set of trusted documents."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date as Date
from typing import Any, Literal

from ...models.scope import current_scope
from ...schemas.errors import InputError, unknown
from ...schemas.evidence import ONLINE_SOURCES
from ...schemas.home import data_folder, is_name
from ..evidence import Hit, Page, Skip
from ..index.collections import drop_indexes
from ..index.embedders import DEFAULT_EMBEDDER
from ..store.files import writing
from ..store.records import digest
from . import files
from .gathering import gather, source_of
from .search import search

Change = Literal["added", "updated", "unchanged"]


@dataclass
class Added:
    """The sources that `Library.add` took in, and for each of the others why not."""

    added: list[str] = field(default_factory=list[str])
    updated: list[str] = field(default_factory=list[str])
    unchanged: list[str] = field(default_factory=list[str])
    failed: dict[str, str] = field(default_factory=dict[str, str])
    warnings: list[str] = field(default_factory=list[str])


class Library:
    """The library of this name, which the first addition makes. Processes may share it."""

    def __init__(self, name: str) -> None:
        if not is_name(name):
            raise InputError(
                f"{name[:80]!r} isn't a library's name, which has up to 64 letters, digits, '-' "
                "and '_'."
            )
        if name in ONLINE_SOURCES:
            raise InputError(f"{name} is an online source. Give the library another name.")
        self.name = name
        self.folder = (data_folder("libraries") / name).resolve()

    def add(
        self,
        *places: str | os.PathLike[str],
        title: str | None = None,
        date: str | None = None,
        encoding: str | None = None,
    ) -> Added:
        """Take in files, folders and URLs. One that is there already is updated.

        `title` and `date` (YYYY-MM-DD) replace what the documents say of themselves.
        """
        given = {"title": title and " ".join(title.split()), "date": date and _iso(date)}
        report, seen = Added(), set[str]()
        for each in gather(places, encoding):
            current_scope().progress(f"reading {each.source}")
            report.warnings += [f"{each.source}: {warning}" for warning in each.warnings]
            if each.error:
                report.failed[each.source] = each.error
            elif each.page and each.source not in seen:
                seen.add(each.source)
                page = replace(each.page, **{k: v for k, v in given.items() if v})
                getattr(report, self._keep(page)).append(each.source)
        if seen:
            self._index()
        return report

    def add_pages(self, pages: Iterable[Page]) -> None:
        """Take in texts that are in no file. A page replaces the one with its `source`."""
        if [self._keep(page) for page in pages]:
            self._index()

    def remove(self, *places: str | os.PathLike[str]) -> list[str]:
        """Take out documents by their path, folder or URL. If one is unknown, none is removed."""
        self._header()
        with writing(self.folder):
            held = {e.page.source: name for name, e in self._shelf().entries.items()}
            leaving: list[str] = []
            for place in places:
                names = (os.fspath(place), source_of(place)) if os.fspath(place).strip() else ()
                inside = tuple(name.rstrip(os.sep) + os.sep for name in names[1:])
                if not (found := [s for s in held if s in names or s.startswith(inside)]):
                    raise InputError(
                        f"{os.fspath(place)!r} isn't in the library {self.name}. To list what is, "
                        f"run: rhetograph library show {self.name}"
                    )
                leaving += [source for source in found if source not in leaving]
            for source in leaving:
                (self.folder / files.DOCUMENTS / held[source]).unlink()
        return leaving

    def delete(self) -> None:
        """Delete the whole library. The files that were added to it stay where they are."""
        self.check_exists()
        with writing(self.folder):
            shutil.rmtree(self.folder / files.DOCUMENTS, ignore_errors=True)
            (self.folder / files.HEADER).unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        drop_indexes(self.folder)

    def search(self, query: str, count: int = 10, skip: Skip = lambda _: False) -> list[Hit]:
        """The passages that are nearest to `query` in meaning and in words, best first."""
        return search(self.folder, self._shelf(), self._header().embedder, query, count, skip)

    def summary(self) -> dict[str, Any]:
        """Its embedder, its size and its documents, as JSON."""
        embedder = self._header().embedder
        entries = sorted(self._shelf().entries.values(), key=lambda entry: entry.page.source)
        return {
            "name": self.name,
            "folder": str(self.folder),
            "embedder": embedder,
            "passages": sum(len(entry.passages) for entry in entries),
            "documents": [
                {key: getattr(entry.page, key) for key in ("source", "title", "date")}
                | {"passages": len(entry.passages)}
                for entry in entries
            ],
        }

    @property
    def revision(self) -> str:
        """A hash that changes with its documents."""
        self.check_exists()
        return digest([(e.version, e.page.date) for e in self._shelf().entries.values()])

    def check_exists(self) -> None:
        """Raise `InputError` if nothing was ever added."""
        if not (self.folder / files.HEADER).is_file():
            fault = unknown("library", self.name, [*library_names(), *ONLINE_SOURCES])
            raise InputError(f"{fault} To make it, run: rhetograph library add {self.name} PATH")

    def _header(self) -> files.Header:
        self.check_exists()
        return files.read(self.folder / files.HEADER, files.Header)

    def _shelf(self) -> files.Shelf:
        return files.read_shelf(self.folder)

    def _keep(self, page: Page) -> Change:
        record, path = files.kept(page), files.file_of(self.folder, page.source)
        with writing(self.folder):
            if (self.folder / files.HEADER).exists():
                self._header()
            else:
                embedder = os.environ.get("RHETOGRAPH_EMBEDDER") or DEFAULT_EMBEDDER
                files.write(self.folder / files.HEADER, files.Header(embedder=embedder))
            before = path.read_bytes() if path.exists() else None
            if before == record.model_dump_json().encode() + b"\n":
                return "unchanged"
            files.write(path, record)
        return "added" if before is None else "updated"

    def _index(self) -> None:
        """A search builds what its indexes lack, and the first real one shouldn't have to."""
        current_scope().progress("indexing")
        self.search(self.name, 1)


def library_names() -> list[str]:
    """The libraries that there are."""
    found = (path.parent.name for path in data_folder("libraries").glob(f"*/{files.HEADER}"))
    return sorted(filter(is_name, found))


def _iso(date: str) -> str:
    try:
        return Date.fromisoformat(date).isoformat()
    except ValueError:
        raise InputError(f"{date!r} isn't a date. Write it as YYYY-MM-DD.") from None
