"""Many checked documents, ranked."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...schemas.check import CheckResult
from .check_page import template


@dataclass(frozen=True)
class Entry:
    """One document of the index. Its counts are null for what wasn't checked."""

    source: str
    status: str
    error: str | None = None
    # The name of its report, beside the index.
    report: str | None = None
    words: int | None = None
    fallacies: int | None = None
    persuasion: int | None = None
    refuted: int | None = None
    disinformation: str | None = None


def entry_of(source: str, result: CheckResult, report: str | None) -> Entry:
    failed = result.status == "failed"
    kinds = [each.kind for each in result.findings]
    made = () if failed else result.checks
    return Entry(
        source,
        result.status,
        result.unchecked[0].cause if result.unchecked else None,
        report,
        len(result.text.split()),
        kinds.count("fallacy") if "fallacy" in made else None,
        kinds.count("persuasion") if "persuasion" in made else None,
        sum(each.label == "refuted" for each in result.claims) if "claims" in made else None,
        result.disinformation and result.disinformation.label,
    )


def ranked(entries: Iterable[Entry]) -> list[Entry]:
    """Most refuted claims and fallacies first, then most persuasion. Failures come last."""

    def key(each: Entry) -> tuple[bool, int, int]:
        faults = (each.refuted or 0) + (each.fallacies or 0)
        return each.status in ("failed", "unreadable"), -faults, -(each.persuasion or 0)

    return sorted(entries, key=key)


def cells(entry: Entry) -> list[str]:
    """Under `COLUMNS`. A dash stands for what wasn't checked."""
    flagged = {"disinformation": "flagged", "not_flagged": "no"}.get(entry.disinformation or "")
    counts = (entry.fallacies, entry.persuasion, entry.refuted, flagged, entry.words)
    return ["–" if count is None else str(count) for count in counts]


COLUMNS = ("Fallacies", "Persuasion", "Refuted", "Disinformation", "Words")


def index_page(entries: list[Entry]) -> str:
    return template("index.html.jinja").render(entries=entries, columns=COLUMNS, cells=cells)
