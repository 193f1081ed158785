"""The flags that commands share."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ...schemas.errors import InputError

GraphArgument = Annotated[
    str, typer.Argument(metavar="GRAPH", help="A graph that `rhetograph schemes` lists.")
]
ModelFlag = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="openai:NAME, hf:REPO or another provider:name. By default RHETOGRAPH_MODEL, else "
        "the embedded model.",
    ),
]
StoreFlag = Annotated[
    str | None, typer.Option("--store", help="The store of examples: a name or a folder.")
]
TaxonomyFlag = Annotated[
    str | None, typer.Option("--taxonomy", help="The fallacy labels: a name or a TOML file.")
]
SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="Set an option of the graph. Repeatable."),
]
EvidenceFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--evidence",
        metavar="NAME",
        help="Check claims against a library, or wikipedia, searxng or google_factcheck. "
        "Repeatable.",
    ),
]
EngineFlag = Annotated[
    str | None,
    typer.Option(
        metavar="auto|encoder|model", help="By default the encoder, unless a model is named."
    ),
]
ClaimReviewFlag = Annotated[
    Path | None,
    typer.Option(metavar="OUT", help="Also write the decided claims as ClaimReview JSON-LD."),
]
EncodingFlag = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The files' encoding, such as cp1250, if it is misread."
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def build_options(
    settings: list[str] | None,
    *,
    model: str | None = None,
    store: str | None = None,
    taxonomy: str | None = None,
    evidence: list[str] | None = None,
) -> dict[str, Any]:
    """The keyword arguments of `build` that these flags stand for."""
    options = named_values(settings, "--set takes OPTION=VALUE, as in --set explain=true")
    for name in options.keys() & {"name", "checkpointer", "example_store", "sources"}:
        raise InputError(f"Unknown option {name!r}. `rhetograph schemes GRAPH` lists them.")
    named = {"model": model, "example_store": store, "taxonomy": taxonomy}
    named["evidence"] = ",".join(evidence) if evidence else None
    return options | {name: value for name, value in named.items() if value is not None}


def check_writable(out: Path, flag: str, source: str | None = None) -> None:
    """Found out before the work, which can take minutes."""
    if out.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"{out} can't be written. Give {flag} a file in a folder that exists.")
    if source and out.resolve() == Path(source).expanduser().resolve():
        raise InputError(f"{flag} would overwrite the document itself, {out}. Give another name.")


def named_values(pairs: list[str] | None, usage: str) -> dict[str, Any]:
    """The values of a repeated NAME=VALUE flag. `usage` begins the error for anything else."""
    values: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        name = name.strip().replace("-", "_")
        if not (name and equals):
            raise InputError(f"{usage}, not {name!r}.")
        values[name] = _value(name, value)
    return values


def _value(name: str, value: str) -> Any:
    # Numbers and booleans stay strings, which the option's own type then reads.
    if value != "null" and (name == "instructions" or not value.startswith(("[", "{"))):
        return value
    try:
        return json.loads(value)
    except ValueError as error:
        raise InputError(f"The value of {name} starts like JSON, but isn't: {error}.") from None
