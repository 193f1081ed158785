"""Findings that say the same thing of the same words, made one."""

from collections.abc import Iterable

from ...schemas.check import Finding


def merge_findings(text: str, findings: Iterable[Finding]) -> list[Finding]:
    """The findings in text order. Those of one label that overlap, or follow on in one line of
    argument, become one, with the confidence and the reason of the surest."""
    merged: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=in_text_order):
        run = merged.setdefault((finding.kind, finding.label), [])
        if run and _continues(text, run[-1], finding):
            start, end = run[-1].start, max(run[-1].end, finding.end)
            surest = max(run[-1], finding, key=lambda one: one.confidence or 0)
            place = {"start": start, "end": end, "quote": text[start:end]}
            run[-1] = surest.model_copy(update=place)
        else:
            run.append(finding)
    return sorted((finding for run in merged.values() for finding in run), key=in_text_order)


def _continues(text: str, earlier: Finding, later: Finding) -> bool:
    if later.start < earlier.end:
        return True
    # An argument that was cut into two passages is one fallacy, but a repeat keeps its own place.
    adjoins = text[earlier.end : later.start] in ("", " ", "  ")
    return later.kind == "fallacy" and adjoins and later.quote not in earlier.quote


def in_text_order(finding: Finding) -> tuple[int, int, str, str]:
    return finding.start, -finding.end, finding.kind, finding.label
