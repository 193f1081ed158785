"""A verdict on a claim, laid out for a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import RenderableType
from rich.constrain import Constrain
from rich.text import Text

from ...nodes.claims.wording import source_line, verdict_line
from .console import named_rows, plain

STYLES = {"supported": "bold green", "refuted": "bold red", "disputed": "bold magenta"}


def verdict_view(claim: str, result: Mapping[str, Any]) -> RenderableType:
    table = named_rows("bold")
    table.add_row("Claim", plain(claim))
    table.add_row("Verdict", plain(verdict_line(result), STYLES.get(result["label"], "")))
    for each in result["citations"]:
        table.add_row(each["stance"].capitalize(), citation_view(each))
    for number, each in enumerate(result["searched"]):
        found = f"{each['found']} passage{'' if each['found'] == 1 else 's'}"
        told = f"{each['source']}: {'failed. ' + each['error'] if each['error'] else found}"
        table.add_row("" if number else "Searched", plain(told, "red" if each["error"] else "dim"))
    errors = tuple(each["error"] for each in result["searched"] if each["error"])
    for warning in (each for each in result["warnings"] if not each.endswith(errors)):
        table.add_row("Note", plain(warning, "dim"))
    return Constrain(table, 100)


def citation_view(citation: Mapping[str, Any]) -> Text:
    quote = " ".join(citation["quote"].split())
    return Text.assemble(plain(f"“{quote}”"), "\n", plain(source_line(citation), "dim"))
