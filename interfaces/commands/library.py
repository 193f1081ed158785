"""`rhetograph library`: the documents that claims are checked against."""

from dataclasses import asdict
from typing import Annotated, Any

import typer
from rich.table import Table

from ..terminal.console import err, out, plain, print_json, print_warnings, showing_progress
from .flags import EncodingFlag, JsonFlag

library = typer.Typer(
    help="Keep the documents that claims are checked against.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The library's name.")]


@library.command()
def add(
    name: Name,
    places: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH|URL...", help="Text, Markdown, HTML, PDF or docx, or folders of them."
        ),
    ],
    title: Annotated[str | None, typer.Option(help="In place of the document's own.")] = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="When it was published.")
    ] = None,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Add documents, or update them. One that can't be read is named, and the exit code is 2."""
    from ...retrieval import Library

    with showing_progress():
        report = Library(name).add(*places, title=title, date=date, encoding=encoding)
    print_warnings(report.warnings)
    for source, cause in report.failed.items():
        err.print(plain("Not added:", "bold red"), plain(f"{source}: {cause}"), soft_wrap=True)
    if as_json:
        print_json({"name": name} | asdict(report))
    else:
        kinds = ("added", "updated", "unchanged", "failed")
        counts = [f"{len(found):,} {kind}" for kind in kinds if (found := getattr(report, kind))]
        out.print(plain(f"{name}: {', '.join(counts)}."))
    raise typer.Exit(2 if report.failed else 0)


@library.command()
def show(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without it, all are listed.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List a library's documents, or the libraries."""
    from ...retrieval.library.library import Library, library_names

    found = [Library(each).summary() for each in (library_names() if name is None else [name])]
    if as_json:
        return print_json(found if name is None else found[0])
    for each in found:
        size = (_count(len(each["documents"]), "document"), _count(each["passages"], "passage"))
        out.print(plain(each["name"], "bold"), plain(", ".join(size)))
    if name:
        out.print(_documents(found[0]["documents"]))
    elif not found:
        out.print("There is no library yet. To make one, run: rhetograph library add NAME PATH")
    return None


@library.command()
def remove(
    name: Name,
    places: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH|URL]...", help="Without any, the whole library goes."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Take documents out of a library, or delete it. Your own files are never touched."""
    from ...retrieval import Library

    if places:
        removed = Library(name).remove(*places)
        told = f"Removed {_count(len(removed), 'document')} from {name}."
        result = {"name": name, "removed": removed}
    else:
        Library(name).delete()
        told, result = f"Deleted the library {name}.", {"name": name, "deleted": True}
    return print_json(result) if as_json else out.print(plain(told))


def _documents(documents: list[dict[str, Any]]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for column in ("title", "date", "passages", "source"):
        table.add_column(column, overflow="fold")
    for each in documents:
        table.add_row(*(plain(each[str(column.header)] or "") for column in table.columns))
    return table


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
