"""`rhetograph run`: one text, one scheme."""

import sys
from typing import Annotated

import typer

from ...schemas.errors import InputError
from ..terminal.console import out, print_json, print_warnings, showing_progress
from ..terminal.interrupts import stopping_at_once
from ..terminal.result import result_view
from .flags import (
    GraphArgument,
    JsonFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
    named_values,
)

_MOST_BYTES = 4_000_000


def run(
    graph: GraphArgument,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")],
    topic: Annotated[str | None, typer.Option(help="For stance: what the debate is about.")] = None,
    thesis: Annotated[str | None, typer.Option(help="For stance: the claim in dispute.")] = None,
    focus: Annotated[
        list[str] | None, typer.Option(help="For fallacies: a quoted part to judge. Repeatable.")
    ] = None,
    others: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=VALUE", help="Another input. Repeatable."),
    ] = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Run one graph on one text."""
    from ...graphs import build
    from ...graphs.core.registry import scheme_named

    inputs = scheme_named(graph).task.input.model_fields
    given = {"text": text, "topic": topic, "thesis": thesis, "focus": focus}
    given = {name: value for name, value in given.items() if value is not None}
    given = named_values(others, "--input takes NAME=VALUE") | given
    for name in given.keys() - inputs.keys():
        raise InputError(f"{graph} takes no {name}. Its input is: {', '.join(inputs)}.")
    runnable = build(graph, **build_options(settings, model=model, store=store, taxonomy=taxonomy))
    if text == "-":
        given["text"] = standard_input()
    with stopping_at_once(), showing_progress():
        result = runnable.invoke(given)
    if as_json:
        print_json(result)
    else:
        out.print(result_view(result))


def standard_input() -> str:
    from ...readers.text.decoding import decode

    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise InputError(f"Standard input is too long: the limit is {_MOST_BYTES:,} bytes.")
    text, warnings = decode(data, "standard input")
    print_warnings(warnings)
    return text.rstrip("\r\n")
