"""`rhetograph data`: the benchmarks, and getting them."""

from typing import Annotated, Any

import typer

from ..reports.score_sections import Section
from ..terminal.console import err, out, plain, print_json
from ..terminal.scores import print_sections
from .flags import JsonFlag

data = typer.Typer(help="List and download the benchmarks.", no_args_is_help=True)


@data.command("list")
def list_sets(as_json: JsonFlag = False) -> None:
    """Show every benchmark, and whether it is on this machine."""
    from ...evals.datasets.catalogue import SOURCES

    sets = [_described(source) for source in SOURCES.values()]
    if as_json:
        print_json(sets)
        return
    rows = [
        [
            each["name"],
            each["task"],
            ", ".join(f"{split} {count}" for split, count in each["rows"].items()),
            each["licence"],
            "here" if each["path"] else "bring" if each["bring"] else "fetch",
        ]
        for each in sets
    ]
    print_sections([Section("Benchmarks", ["name", "task", "rows", "licence", "files"], rows, 5)])


@data.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="One of `rhetograph data list`.")],
    as_json: JsonFlag = False,
) -> None:
    """Download a benchmark from its makers, and check it against pinned checksums."""
    from ...evals.datasets import fetching
    from ...evals.datasets.catalogue import source_named

    source = source_named(name)
    with err.status(plain(f"Fetching {name}")) as status:
        fetching.fetch(source, lambda done, total: status.update(f"{done} of {total} files"))
    files = fetching.pins(source)
    upstream = sorted({"/".join(pin.upstream.split("/")[:3]) for pin in files})
    if as_json:
        print_json(_described(source) | {"upstream": upstream})
        return
    lines = [
        f"{name} is at {source.find()}. Files that match their SHA-256: {len(files)}.",
        f"Labelled by: {source.credit}",
        f"Licence: {source.licence}",
        *(f"From GitHub, at this commit: {place}" for place in upstream),
        *source.notes,
    ]
    out.print(plain("\n".join(lines)), soft_wrap=True)


def _described(source: Any) -> dict[str, Any]:
    path = source.find()
    shown = {"name", "task", "splits", "rows", "credit", "licence", "bring", "notes"}
    return source.model_dump(include=shown) | {"path": path and str(path)}
