"""`rhetograph mcp`: the tools, for an MCP client."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from ...schemas.errors import InputError
from .flags import EvidenceFlag, ModelFlag, SetFlag, StoreFlag, TaxonomyFlag, build_options


def mcp(
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="TOOL=GRAPH", help="Give a tool another graph. Repeatable."),
    ] = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    evidence: EvidenceFlag = None,
    settings: SetFlag = None,
) -> None:
    """Serve the tools to an MCP client, over stdio. With evidence, also verify_claim."""
    import asyncio

    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    if "use" in options:
        raise InputError("Unknown option 'use'. Write --use TOOL=GRAPH.")
    graphs = dict(map(_pair, use or ()))
    with redirect_stdout(sys.stderr):
        from ..mcp_server import new_server, serve

        server = new_server(graphs, **options)
    asyncio.run(serve(server))


def _pair(choice: str) -> tuple[str, str]:
    tool, equals, graph = choice.partition("=")
    if not equals:
        raise InputError(
            f"--use takes TOOL=GRAPH, as in --use classify_fallacy=fallacy_cot, not {choice!r}."
        )
    return tool.strip(), graph.strip()
