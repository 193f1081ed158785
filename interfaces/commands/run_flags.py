"""The flags of the commands that run a graph over many rows."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from ...schemas.errors import unknown


def flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


TextColumnFlag = Annotated[
    str | None, flag("--text-column", "The column to judge, if it isn't obvious.", "C")
]
TopicFlag = Annotated[str | None, flag("--topic", "For stance: every row's topic.")]
ThesisFlag = Annotated[str | None, flag("--thesis", "For stance: every row's thesis.")]
ConcurrencyFlag = Annotated[
    int | None, flag("--concurrency", "The most requests in flight. By default 16.", "N")
]
MaxCostFlag = Annotated[
    float | None, flag("--max-cost", "Stop before the whole run costs more.", "DOLLARS")
]
OverwriteFlag = Annotated[bool, flag("--overwrite", "Replace the output and start again.")]
NoCacheFlag = Annotated[bool, flag("--no-cache", "Use no replies from other runs.")]


def runner_keywords(graph: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """`build`'s keywords as a runner takes them, so that no option passes for one of its own."""
    from ...graphs.core.registry import scheme_named

    known, apart = scheme_named(graph).options.model_fields, ("model", "example_store")
    for name in options.keys() - {*known, *apart, "prompts"}:
        raise unknown("option", name, known)
    rest = {name: value for name, value in options.items() if name not in apart}
    return {name: options.get(name) for name in apart} | {"graph_options": rest}
