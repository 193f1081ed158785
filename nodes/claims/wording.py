"""A verdict on a claim in plain lines, for a tool's answer or a report. Code writes all of it."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...schemas.results import percent


def verdict_line(verdict: Mapping[str, Any]) -> str:
    """As in "Refuted (97% confidence). 1 source refutes it."."""
    label = (verdict["label"] or "no verdict").capitalize()
    sure = "" if verdict.get("confidence") is None else f" ({percent(verdict['confidence'])})"
    told = (verdict["explanation"] or "").removeprefix("No verdict: ")
    return f"{label}{sure}. {told[:1].upper()}{told[1:]}".strip()


def source_line(citation: Mapping[str, Any]) -> str:
    """Its title, date and address, as far as they are known."""
    parts = (citation["title"], citation["date"], citation["source"])
    return " ".join(", ".join(dict.fromkeys(filter(None, parts))).split())


def citation_lines(verdict: Mapping[str, Any]) -> Iterator[str]:
    """Each quote whole, since its last words may be the ones that decide."""
    for each in verdict["citations"]:
        quote = " ".join(each["quote"].split())
        yield f"{each['stance'].capitalize()}: “{quote}” ({source_line(each)})"
