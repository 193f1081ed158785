"""`rhetograph check` over several files and folders."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from rich.table import Table

from ...readers.documents.document import Document
from ...readers.documents.folders import list_folder
from ...schemas.check import CheckResult
from ...schemas.errors import InputError
from ...schemas.saving import save
from ...schemas.state.base import Json
from ..reports.check_index import COLUMNS, Entry, cells, entry_of, index_page, ranked
from ..reports.check_page import check_page
from ..reports.claim_review import claim_reviews, write_reviews
from ..terminal.check import check_view
from ..terminal.console import err, out, plain, print_json, print_warnings

_MARK = ".rhetograph-reports"


def check_many(
    sources: list[str],
    checked: Callable[[str], tuple[Document, CheckResult]],
    folder: Path | None,
    claim_review: Path | None,
    as_json: bool,
) -> int:
    """Checks each, and returns the exit code. With a `folder`, the reports are written there."""
    places, entries = _expanded(sources)
    if folder:
        _claim_folder(folder)
    results: dict[str, Json] = {}
    reviews: list[Json] = []
    names = {"index"}
    for number, place in enumerate(places, 1):
        err.print(plain(f"{number} of {len(places)}: {place}", "dim"), soft_wrap=True)
        try:
            document, result = checked(place)
        except InputError as error:
            entries.append(Entry(place, "unreadable", str(error)))
            continue
        source = document.source if "://" in place else place
        results[source] = result.model_dump(mode="json")
        reviews += claim_reviews((each.model_dump() for each in result.claims), document.source)
        name = _free_name(document.source, names)
        if folder:
            save(folder / f"{name}.html", check_page(result, document))
            save(folder / f"{name}.json", json.dumps(results[source], indent=2))
        elif not as_json:
            out.rule(plain(source, "bold"))
            out.print(check_view(result))
        entries.append(entry_of(source, result, folder and f"{name}.html"))
    entries = ranked(entries)
    if claim_review:
        write_reviews(claim_review, reviews)
    if folder:
        save(folder / "index.html", index_page(entries))
        save(folder / "index.json", json.dumps([asdict(each) for each in entries], indent=2))
        err.print(plain(f"Wrote {folder / 'index.html'}"), soft_wrap=True)
    if as_json:
        print_json([asdict(each) | {"result": results.get(each.source)} for each in entries])
    else:
        out.print(_table(entries))
    for each in (each for each in entries if each.error):
        told = "Not fully checked:" if each.status == "partial" else "Not checked:"
        err.print(plain(told, "bold red"), plain(f"{each.source}: {each.error}"), soft_wrap=True)
    statuses = {each.status for each in entries}
    return 1 if "failed" in statuses else 2 if "unreadable" in statuses else 0


def _expanded(sources: list[str]) -> tuple[list[str], list[Entry]]:
    places: dict[object, str] = {}
    failed: list[Entry] = []
    for source in sources:
        if "://" in source or source == "-":
            places[source] = source
        elif Path(source).expanduser().is_dir():
            documents, faults, warnings = list_folder(Path(source).expanduser())
            # Reports of an earlier run are no documents.
            places |= {x.resolve(): str(x) for x in documents if not (x.parent / _MARK).exists()}
            failed += [Entry(place, "unreadable", cause) for place, cause in faults.items()]
            print_warnings(warnings)
        else:
            places[Path(source).expanduser().resolve()] = source
    return list(places.values()), failed


def _claim_folder(folder: Path) -> None:
    """A report could replace a file of the user's, so the folder must be ours or new."""
    ours = (folder / _MARK).exists() or not folder.exists()
    if not (ours or (folder.is_dir() and not any(folder.iterdir()))):
        raise InputError(f"{folder} is in use. For several documents, give a new or empty folder.")
    save(folder / _MARK, "")


def _free_name(source: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[^\w.-]+", "-", source).strip(".-")[-60:] or "document"
    copy = 1
    while name.casefold() in taken:
        name = f"{stem}-{(copy := copy + 1)}"
    taken.add(name.casefold())
    return name


def _table(entries: list[Entry]) -> Table:
    table = Table(box=None, header_style="bold", pad_edge=False)
    table.add_column("Document", overflow="fold")
    for column in COLUMNS:
        table.add_column(column, justify="right")
    for each in entries:
        state = "" if each.status == "ok" else f" ({each.status})"
        table.add_row(plain(each.source + state), *cells(each))
    return table
