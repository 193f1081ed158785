"""`rhetograph schemes`: the catalogue."""

import json
from typing import Annotated, Any

import typer
from rich.table import Table

from ..terminal.console import named_rows, out, plain, print_json
from .flags import JsonFlag


def schemes(
    graph: Annotated[
        str | None, typer.Argument(metavar="[GRAPH]", help="The graph to describe.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the graphs, or show one graph's options, source and diagram."""
    from ...graphs.core.description import describe, diagram
    from ...graphs.core.registry import catalogue, scheme_named

    if graph is None:
        if as_json:
            print_json([describe(scheme) for scheme in catalogue.values()])
        else:
            out.print(_columns([(scheme.name, scheme.summary) for scheme in catalogue.values()]))
        return
    scheme = scheme_named(graph)
    described: dict[str, Any] = describe(scheme) | {"diagram": diagram(scheme)}
    if as_json:
        print_json(described)
        return
    out.print(plain(scheme.name, "bold"), plain(scheme.summary), sep="\n", end="\n\n")
    facts = [(key, described[key]) for key in ("source", "calls", "departures") if described[key]]
    out.print(_columns([*facts, ("input", ", ".join(described["inputs"]))]))
    out.print(plain("\nOptions, for --set OPTION=VALUE", "bold"))
    out.print(_columns([(option["name"], _about(option)) for option in described["options"]]))
    out.print(plain("\nDiagram, in Mermaid", "bold"))
    out.print(described["diagram"], soft_wrap=True)


def _about(option: dict[str, Any]) -> str:
    choices = f" One of: {', '.join(map(str, option['choices']))}." if option["choices"] else ""
    default = (
        "" if option["default"] in (None, []) else f" Default: {json.dumps(option['default'])}."
    )
    return option["description"] + choices + default


def _columns(rows: list[tuple[str, str]]) -> Table:
    table = named_rows("bold")
    for name, text in rows:
        table.add_row(plain(name), plain(text))
    return table
