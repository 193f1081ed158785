"""`rhetograph weights`: what `train` made, and what came with Rhetograph."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...schemas.errors import InputError
from ..terminal.console import out, plain, print_json, print_warnings
from ..terminal.weights import megabytes, print_list, print_weights
from .flags import JsonFlag

weights = typer.Typer(help="List, show, copy and remove trained weights.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The weights' name.")]


@weights.command("list")
def list_weights(as_json: JsonFlag = False) -> None:
    """Show all weights that can be used by name."""
    from ...classifiers.encoder import find_weights, weights_names
    from ...training.finetune.folders import cache_bytes

    found: list[dict[str, Any]] = []
    for name in weights_names():
        try:
            found.append(find_weights(name).summary())
        except InputError as error:
            print_warnings([str(error)])
    return print_json(found) if as_json else print_list(found, cache_bytes())


@weights.command()
def show(name: Name, as_json: JsonFlag = False) -> None:
    """Show their base, data, settings and held-out scores."""
    from ...classifiers.encoder import find_weights

    summary = find_weights(name).summary()
    if as_json:
        return print_json(summary)
    print_weights(summary)
    return print_warnings(summary["warnings"])


@weights.command()
def remove(name: Name, as_json: JsonFlag = False) -> None:
    """Delete weights of your own."""
    from ...classifiers.encoder.keeping import remove_weights

    remove_weights(name)
    _say(f"Removed {name}.", {"removed": name}, as_json)


@weights.command()
def export(
    name: Name,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy weights into a folder, to take to another machine. It holds no text of any row."""
    from ...classifiers.encoder.keeping import export_weights

    export_weights(name, folder)
    told = f"Copied {name}. On another machine, run: rhetograph weights import {name} {folder}"
    _say(told, {"name": name, "folder": str(folder)}, as_json)


@weights.command("import")
def import_(
    name: Name,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="What `export` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace weights of that name.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Keep exported weights under a name."""
    from ...classifiers.encoder.keeping import import_weights

    kept = import_weights(name, folder, replace=replace)
    _say(f"Imported {name}, over {kept.manifest.base.source}.", kept.summary(), as_json)


@weights.command()
def clear_cache(as_json: JsonFlag = False) -> None:
    """Delete what speeds up and resumes training. No weights are lost."""
    from ...training.finetune import folders

    size = folders.cache_bytes()
    folders.clear_cache()
    _say(f"Freed {megabytes(size)}.", {"freed_bytes": size}, as_json)


def _say(text: str, result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        out.print(plain(text), soft_wrap=True)
