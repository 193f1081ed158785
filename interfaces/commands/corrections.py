"""`rhetograph corrections`: your own verdicts on findings and claims."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from ...schemas.errors import InputError
from ..terminal.console import err, out, plain, print_json
from .flags import JsonFlag, TaxonomyFlag

corrections = typer.Typer(help="Keep your own verdicts, which win.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name of the corrections.")]


@corrections.command()
def add(
    name: Name,
    quote: Annotated[str, typer.Argument(metavar="WORDS", help="The passage, word for word.")],
    kind: Annotated[
        str, typer.Option(help="fallacy, persuasion, claim, disinformation or stance.")
    ] = "fallacy",
    label: Annotated[str | None, typer.Option(help="The right label.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="The finding is wrong.")] = False,
    was: Annotated[str | None, typer.Option(help="The label that was wrong.")] = None,
    topic: Annotated[str | None, typer.Option(help="For a stance: its topic.")] = None,
    note: Annotated[str, typer.Option(help="Your reason, which reports show.")] = "",
    taxonomy: TaxonomyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Reject a finding, relabel it, or mark a missed one. `check --corrections` applies them."""
    from ...retrieval import Corrections

    if reject == bool(label):
        raise InputError("Give either --reject or --label with the right label.")
    fields: Any = {"kind": kind, "label": label, "was": was, "topic": topic, "note": note}
    made = Corrections(name).add(quote, taxonomy=taxonomy or "general", **fields)
    told = f"Recorded. To undo it: rhetograph corrections remove {name} {made.id}"
    return print_json(made.model_dump()) if as_json else out.print(plain(told), soft_wrap=True)


@corrections.command()
def show(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without it, the names are listed.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List corrections with their ids."""
    from ...retrieval.corrections import Corrections, correction_names

    if name is None:
        names = correction_names()
        told = "\n".join(names) or "There are none yet. `rhetograph corrections add` makes one."
        return print_json(names) if as_json else out.print(plain(told))
    found = [each.model_dump() for each in Corrections(name).all()]
    if as_json:
        return print_json(found)
    table = Table(box=None, header_style="dim", pad_edge=False)
    for column in ("id", "action", "kind", "label", "quote"):
        table.add_column(column, overflow="fold", no_wrap=column != "quote")
    for each in found:
        table.add_row(*(plain(each[str(column.header)] or "") for column in table.columns))
    return out.print(table)


@corrections.command()
def remove(
    name: Name,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As `show` lists them.")],
    as_json: JsonFlag = False,
) -> None:
    """Undo corrections."""
    from ...retrieval import Corrections

    removed = [each.id for each in Corrections(name).remove(*ids)]
    told = f"Removed {', '.join(removed)} from {name}."
    return print_json({"name": name, "removed": removed}) if as_json else out.print(plain(told))


@corrections.command()
def export(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv or .jsonl file.")],
    as_json: JsonFlag = False,
) -> None:
    """Write corrections as rows for `rhetograph train`."""
    import json

    from ...batch.formats import csv_line
    from ...retrieval import Corrections
    from ...schemas.saving import save

    store, columns = Corrections(name), ("text", "label", "task", "topic")
    rows = store.rows()
    if file.suffix.lower() == ".jsonl":
        save(file, "".join(json.dumps(row) + "\n" for row in rows))
    elif file.suffix.lower() == ".csv":
        lines = [columns, *([row.get(column) for column in columns] for row in rows)]
        save(file, "\ufeff" + b"".join(map(csv_line, lines)).decode())
    else:
        raise InputError("Name a .csv or .jsonl file.")
    if claims := sum(each.kind == "claim" for each in store.all()):
        err.print(plain(f"Verdicts on claims can't be trained on, so {claims} were left out."))
    told = f"Wrote {len(rows)} rows to {file}."
    return print_json({"rows": len(rows), "file": str(file)}) if as_json else out.print(plain(told))
