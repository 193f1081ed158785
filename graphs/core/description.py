"""A scheme described as data, for the command line and the reference page."""

from typing import Any

from ...schemas.state.base import Json
from .building import build_scheme
from .scheme import Scheme


def describe(scheme: Scheme) -> Json:
    schema = scheme.options.model_json_schema()
    return {
        "name": scheme.name,
        "task": scheme.task.name,
        "summary": scheme.summary,
        "source": scheme.source,
        "calls": scheme.calls,
        "departures": scheme.departures,
        "inputs": list(scheme.task.input.model_fields),
        "options": [
            {
                "name": name,
                "default": field.get("default"),
                "choices": _choices(field),
                "description": field.get("description", ""),
            }
            for name, field in schema["properties"].items()
        ],
    }


def diagram(scheme: Scheme) -> str:
    """The graph in Mermaid. A dotted arrow is taken only sometimes, or fans out."""
    edges = build_scheme(scheme).get_graph().edges
    ends = {"__start__": "START([start])", "__end__": "END([end])"}
    arrows = [
        f"    {ends.get(e.source, e.source)} {'-.->' if e.conditional else '-->'} "
        f"{ends.get(e.target, e.target)}"
        for e in edges
    ]
    return "\n".join(["graph LR", *arrows])


def _choices(field: Json) -> list[Any] | None:
    kinds = field.get("anyOf", [field.get("items", field)])
    return [value for kind in kinds for value in kind.get("enum", ())] or None
