"""`rhetograph chat`: the assistant in a terminal."""

import secrets
from typing import Annotated

import typer

from ...schemas.errors import InputError
from ..terminal.console import out, plain
from .flags import EvidenceFlag, ModelFlag, SetFlag, StoreFlag, TaxonomyFlag, build_options


def chat(
    thread: Annotated[
        str | None, typer.Option(metavar="NAME", help="Go on with this thread, or start it.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the latest thread.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the threads.")] = False,
    delete: Annotated[str | None, typer.Option(metavar="NAME", help="Delete a thread.")] = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    evidence: EvidenceFlag = None,
    settings: SetFlag = None,
) -> None:
    """Chat about a text or a link. Threads are kept, and can be resumed."""
    from ...graphs import build
    from ...nodes.assistant.toolbox import host_tools
    from ...retrieval.sources.opening import open_sources
    from ..chat_threads import open_threads
    from ..terminal.chat import converse

    if sum([thread is not None, resume, listing, delete is not None]) > 1:
        raise InputError("Give only one of --thread, --resume, --list and --delete.")
    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    with open_threads() as threads:
        if listing:
            for entry in threads.entries():
                line = f"{entry.name}  {entry.updated[:16].replace('T', ' ')} UTC  {entry.title}"
                out.print(plain(line), soft_wrap=True)
            return
        if delete is not None:
            threads.delete(delete)
            return
        if resume:
            if not threads.entries():
                raise InputError("There is no thread to resume. Start one with `rhetograph chat`.")
            thread = threads.entries()[0].name
        name = secrets.token_hex(4) if thread is None else thread
        # Loaded now, so that a fault shows before the user has typed anything.
        options.setdefault("tools", host_tools(None))
        graph = build("assistant", checkpointer=threads.saver, **options)
        open_sources(dict(graph.binding.defaults)["evidence"])
        with threads.holding(name):
            converse(graph, threads, name)
