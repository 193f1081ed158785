"""`rhetograph store`: a user's own examples and patterns."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...schemas.errors import InputError, RhetographError
from ..terminal.console import err, inert_json, out, plain, print_json, print_warnings
from .flags import EncodingFlag, JsonFlag, ModelFlag, SetFlag, TaxonomyFlag, build_options

store = typer.Typer(
    help="Keep your own examples, and learn patterns from them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="A store's name, or its folder.")]


@store.command()
def add(
    name: NameArgument,
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE|DATASET",
            help="A labelled table, a store's export, or a data set, whose train split is added.",
        ),
    ],
    taxonomy: TaxonomyFlag = None,
    topic: Annotated[str | None, typer.Option(help="For stance rows that have no topic.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of the texts.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of the labels.")] = None,
    path: Annotated[Path | None, typer.Option(help="Where a data set's files are.")] = None,
    embedder: Annotated[
        str | None, typer.Option(help="The store's sentence-transformers model from now on.")
    ] = None,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Add labelled examples, all or none. The store is made if it is new."""
    from ...retrieval import ExampleStore
    from ...training import add_examples

    summary = add_examples(
        ExampleStore(name, embedder=embedder),
        source,
        taxonomy=taxonomy,
        topic=topic,
        text_column=text_column,
        encoding=encoding,
        label_column=label_column,
        path=path,
    )
    if as_json:
        return print_json(summary)
    known = summary["read"] - summary["added"]
    rest = f" {known:,} of the {summary['read']:,} read were there already." if known else ""
    out.print(plain(f"Added {summary['added']:,} to {name}.{rest}"), soft_wrap=True)
    return print_warnings(summary["warnings"])


@store.command()
def learn(
    name: NameArgument,
    labels: Annotated[
        list[str] | None, typer.Option("--label", help="Learn only this fallacy. Repeatable.")
    ] = None,
    model: ModelFlag = None,
    explanation_model: Annotated[
        str | None, typer.Option(help="Another model, to explain the examples.")
    ] = None,
    dev: Annotated[
        str | None,
        typer.Option(metavar="FILE|DATASET", help="Choose the patterns on these dev rows."),
    ] = None,
    taxonomy: TaxonomyFlag = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Learn patterns, definitions and guidelines. The same command resumes it."""
    from ...training import learn as learn_into
    from ..terminal.store import learned_view

    options = build_options(settings, model=model, taxonomy=taxonomy)
    for reserved in options.keys() & {"store", "labels", "dev", "progress"}:
        raise InputError(
            f"{reserved} isn't set with --set here. See rhetograph store learn --help."
        )
    if explanation_model:
        options["explanation_model"] = explanation_model
    try:
        result = learn_into(name, labels=labels, dev=dev, progress=True, **options)
    except KeyboardInterrupt:
        err.print("Stopped. The replies so far are kept, and the same command resumes.")
        # Python would wait for the calls in flight, which can take minutes on a CPU.
        os._exit(130)
    if as_json:
        print_json(result)
    else:
        out.print(learned_view(result))
        print_warnings(result["warnings"])
    if result["status"] != "ok":
        raise typer.Exit(1)


@store.command()
def show(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without it, the stores are listed.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="List this label's records, with their ids.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what a store holds."""
    from ...retrieval import ExampleStore
    from ...retrieval.store.paths import store_names
    from ...retrieval.store.summary import label_named, summarize
    from ..terminal.store import records_view, stores_view, summary_view

    if name is None:
        found: list[Any] = []
        for each in store_names():
            try:
                found.append(summarize(ExampleStore(each)))
            except RhetographError as error:
                print_warnings([f"{each} can't be shown. {error}"])
        return print_json(found) if as_json else out.print(stores_view(found))
    opened = ExampleStore(name)
    if label is None:
        summary = summarize(opened)
        return print_json(summary) if as_json else out.print(summary_view(summary))
    stored = label_named(opened, label)
    records = [r for r in opened.records() if getattr(r, "label", None) == stored]
    rows = [{"id": record.id, **record.model_dump(mode="json")} for record in records]
    return print_json(rows) if as_json else out.print(records_view(rows))


@store.command()
def remove(
    name: NameArgument,
    ids: Annotated[
        list[str] | None, typer.Option("--id", help="Remove this record. Repeatable.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="Remove every record of this label.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete the whole store unasked.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove some records, or with neither --id nor --label the whole store."""
    from ...retrieval import ExampleStore
    from ...retrieval.store.summary import label_named

    opened = ExampleStore(name)
    opened.check_writable()
    if ids or label is not None:
        stored = None if label is None else label_named(opened, label)
        count = opened.remove(ids=ids or (), label=stored)
        said = f"Removed {count:,} from {name}."
    else:
        if not (yes or sys.stdin.isatty()):
            raise InputError(
                f"That would delete all of {name}. Add --yes, or give --id or --label."
            )
        if not yes:
            typer.confirm(f"Delete all of {name}?", abort=True, err=True)
        opened.delete()
        count, said = None, f"Deleted {name}."
    summary = {"store": name, "removed": count, "deleted": count is None}
    return print_json(summary) if as_json else out.print(plain(said), soft_wrap=True)


@store.command()
def export(
    name: NameArgument,
    file: Annotated[
        Path | None, typer.Option("--out", help="A new file. By default, standard output.")
    ] = None,
) -> None:
    """Write a whole store as one JSONL file, which `store add` reads."""
    from tempfile import TemporaryDirectory

    from ...retrieval import ExampleStore

    if file is not None:
        count = ExampleStore(name).export(file)
        out.print(plain(f"Wrote {count:,} records to {file}."), soft_wrap=True)
        return
    with TemporaryDirectory() as folder:
        ExampleStore(name).export(whole := Path(folder) / "store.jsonl")
        sys.stdout.buffer.write(inert_json(whole.read_bytes().decode()).encode())
        sys.stdout.flush()
