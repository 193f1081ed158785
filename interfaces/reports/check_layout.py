"""A checked document laid out as paragraphs with notes, for the terminal and the page alike."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ...readers.conversations.transcripts import turns
from ...retrieval.store.records import wording
from ...schemas.check import (
    RHETORIC_ONLY,
    CheckedClaim,
    CheckedFinding,
    CheckResult,
    Finding,
    Unchecked,
)
from ...schemas.results import percent

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![^\S\n]*\n))*")
_VERDICTS = {"disinformation": "Flagged: its rhetoric resembles disinformation"}


@dataclass(frozen=True)
class ClaimMark:
    """A claim, which is marked in the text as a finding is."""

    claim: CheckedClaim
    start: int
    end: int
    kind: Literal["claim"] = "claim"

    @property
    def name(self) -> str:
        return (self.claim.label or "no verdict").capitalize()

    @property
    def confidence(self) -> float | None:
        return self.claim.confidence

    @property
    def rewording(self) -> str | None:
        """What was checked, if that isn't what the quote says."""
        same = wording(self.claim.claim) == wording(self.claim.quote)
        return None if same else self.claim.claim


@dataclass(frozen=True)
class Note:
    number: int
    finding: Finding | ClaimMark

    @property
    def details(self) -> str:
        """Its kind, its score or that it is the user's verdict, and who said it when."""
        mark = self.finding.claim if isinstance(self.finding, ClaimMark) else self.finding
        parts = [self.finding.kind, None if mark.confidence is None else percent(mark.confidence)]
        if isinstance(mark, CheckedFinding | CheckedClaim):
            parts += [mark.correction and "your verdict", mark.speaker, mark.time]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Segment:
    """Words that are all marked alike, how many quotes open with them, and which end there."""

    text: str
    kinds: tuple[str, ...]
    opening: int
    ending: tuple[Note, ...]


@dataclass(frozen=True)
class Paragraph:
    start: int
    segments: tuple[Segment, ...]
    notes: tuple[Note, ...]
    unchecked: tuple[Unchecked, ...]


@dataclass(frozen=True)
class Headline:
    """One line of the summary."""

    title: str
    outcome: str
    detail: str | None = None


def marks_of(result: CheckResult) -> list[Finding | ClaimMark]:
    """Findings and claims, in the order of the text."""
    claims = [ClaimMark(each, each.start, each.end) for each in result.claims]
    return sorted([*result.findings, *claims], key=lambda each: each.start)


def lay_out(
    text: str, findings: Sequence[Finding | ClaimMark], unchecked: Sequence[Unchecked] = ()
) -> list[Paragraph]:
    """The paragraphs of `text`. Findings are numbered in the order given."""
    notes = [Note(number, finding) for number, finding in enumerate(findings, 1)]
    paragraphs: list[Paragraph] = []
    waiting = sorted(notes, key=lambda note: -note.finding.start)
    here: list[Note] = []
    for match in _PARAGRAPH.finditer(text):
        start, end = match.span()
        while waiting and waiting[-1].finding.start < end:
            here.append(waiting.pop())
        here = sorted((note for note in here if note.finding.end > start), key=lambda n: n.number)
        edges = {edge for note in here for edge in (note.finding.start, note.finding.end)}
        cuts = sorted({start, end} | {edge for edge in edges if start < edge < end})
        segments = tuple(_segment(text, low, high, here) for low, high in pairwise(cuts))
        ending = tuple(note for note in here if note.finding.end <= end)
        missed = tuple(gap for gap in unchecked if gap.start < end and gap.end > start)
        paragraphs.append(Paragraph(start, segments, ending, missed))
    return paragraphs


def _segment(text: str, start: int, end: int, notes: Sequence[Note]) -> Segment:
    over = [note for note in notes if note.finding.start <= start and end <= note.finding.end]
    kinds = tuple(sorted({note.finding.kind for note in over}))
    opening = sum(note.finding.start == start for note in over)
    ending = tuple(note for note in reversed(over) if note.finding.end == end)
    return Segment(text[start:end], kinds, opening, ending)


def summarize(result: CheckResult) -> list[Headline]:
    """What each check came to. One that wasn't made, or failed, never reads as a clean bill."""
    headlines = [
        _tally(result, "fallacy", "Fallacies"),
        _tally(result, "persuasion", "Persuasion"),
    ]
    if "claims" in result.checks:
        headlines.append(_claims(result))
    verdicts = {"disinformation": result.disinformation, "stance": result.stance}
    for check, verdict in verdicts.items():
        failed = any(gap.check == check for gap in result.unchecked)
        if verdict and verdict.label:
            outcome = _VERDICTS.get(verdict.label, verdict.label.replace("_", " ").capitalize())
            partly = " (partly checked)" if failed else ""
            sure = "" if verdict.confidence is None else f", {percent(verdict.confidence)}"
            headlines.append(Headline(check.title(), outcome + sure + partly, verdict.explanation))
        elif verdict or check == "disinformation":
            headlines.append(Headline(check.title(), "No verdict" if verdict else "Not checked"))
    return [*headlines, *_speakers(result), *_corrections(result)]


def _speakers(result: CheckResult) -> list[Headline]:
    counts = Counter({turn.speaker: 0 for turn in turns(result.text) if turn.speaker})
    counts.update(each.speaker for each in result.findings if each.speaker)
    listed = ", ".join(f"{name} {count}" for name, count in counts.most_common())
    return [Headline("By speaker", listed)] if counts else []


def _corrections(result: CheckResult) -> list[Headline]:
    done = {"reject": "Rejected", "relabel": "Relabelled", "add": "Marked"}
    told = (
        f"{done[each.action]} “{excerpt(result.text, each.start, each.end)}”"
        for each in result.corrections
    )
    outcome = f"{len(result.corrections)} applied"
    return [Headline("Your corrections", outcome, "; ".join(told))] if result.corrections else []


def _tally(result: CheckResult, kind: str, title: str) -> Headline:
    if kind not in result.checks:
        return Headline(title, "Not checked")
    names = Counter(finding.name for finding in result.findings if finding.kind == kind)
    outcome = f"{names.total()} found" if names else "None found"
    if any(gap.check == kind for gap in result.unchecked):
        outcome = f"{outcome}, but not fully checked" if names else "Not fully checked"
    listed = [name if count == 1 else f"{name} ({count})" for name, count in names.most_common()]
    return Headline(title, outcome, ", ".join(listed) or None)


def _claims(result: CheckResult) -> Headline:
    labels = Counter(claim.label or "not checked" for claim in result.claims)
    order = ("refuted", "disputed", "supported", "unverified", "not checked")
    outcome = ", ".join(f"{labels[label]} {label}" for label in order if labels[label])
    if any(gap.check == "claims" for gap in result.unchecked) and not labels["not checked"]:
        outcome = f"{outcome}, but not fully checked" if outcome else "Not fully checked"
    searched = (each for claim in result.claims for each in claim.searched)
    names = ", ".join(dict.fromkeys(each.source for each in searched if not each.error))
    return Headline("Claims", outcome or "None found", f"Against {names}" if names else None)


def excerpt(text: str, start: int, end: int) -> str:
    """A range by its first and last words."""
    words = text[start:end].split()
    if len(words) > 12:
        words = [*words[:6], "…", *words[-5:]]
    return " ".join(word[:40] for word in words)


def caveats(result: CheckResult) -> list[str]:
    """The warnings, less the one that stands beside the verdict."""
    return [warning for warning in result.warnings if warning != RHETORIC_ONLY]
