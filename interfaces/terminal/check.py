"""A checked document in the terminal: live while it is read, and whole at the end."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import count

from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from ...models.scope import call_scope, current_scope
from ...nodes.persuasion.overlaps import merge_findings
from ...schemas.check import RHETORIC_ONLY, CheckResult, Finding
from ...schemas.state.base import Json
from ..reports.check_layout import (
    ClaimMark,
    Note,
    Paragraph,
    caveats,
    excerpt,
    lay_out,
    marks_of,
    summarize,
)
from .claims import STYLES, citation_view
from .console import err, named_rows, plain, showing_progress

_WIDTH = 100
_MARKS = {"fallacy": "underline yellow", "persuasion": "italic cyan", "claim": "underline"}
_NAMES = {"fallacy": "bold yellow", "persuasion": "bold cyan", "claim": "bold"}


def check_view(result: CheckResult) -> RenderableType:
    """The text with its findings, then the summary, what went unchecked and the warnings."""
    summary = named_rows("bold")
    for line in summarize(result):
        outcome = f"{line.outcome}. {line.detail}" if line.detail else line.outcome
        summary.add_row(line.title, plain(outcome))
    for gap in result.unchecked:
        where = f"characters {gap.start} to {gap.end}, “{excerpt(result.text, gap.start, gap.end)}”"
        summary.add_row("Unchecked", plain(f"{gap.check}, {where}: {gap.cause}", "red"))
    for warning in (RHETORIC_ONLY, *caveats(result)):
        summary.add_row("Note", plain(warning, "dim"))
    paragraphs = lay_out(result.text, marks_of(result), result.unchecked)
    rows = (row for paragraph in paragraphs for row in _rows(paragraph))
    return Constrain(Group(*rows, summary), _WIDTH)


def _rows(paragraph: Paragraph) -> Iterator[RenderableType]:
    """Brackets and numbers mark each quote, so that nothing is lost without colour."""
    words = Text()
    for segment in paragraph.segments:
        words.append("[" * segment.opening, "bold")
        words.append_text(
            plain(segment.text, " ".join(_MARKS[kind] for kind in segment.kinds[::-1]))
        )
        for note in segment.ending:
            words.append(f"]({note.number})", _NAMES[note.finding.kind])
    yield words
    notes = Table.grid(padding=(0, 1))
    notes.add_column(justify="right", min_width=6, no_wrap=True)
    notes.add_column(overflow="fold")
    for note in paragraph.notes:
        finding = note.finding
        number = Text(f"({note.number})", _NAMES[finding.kind])
        notes.add_row(number, Text.assemble(_heading(note), "\n", _grounds(finding)))
    if missed := dict.fromkeys(gap.check for gap in paragraph.unchecked):
        notes.add_row("(!)", Text(f"Not checked for {', '.join(missed)}.", "red"))
    if notes.row_count:
        yield notes
    yield Text()


def _grounds(finding: Finding | ClaimMark) -> Text:
    if isinstance(finding, Finding):
        return plain(finding.explanation)
    lines = [plain(f"Checked as: {finding.rewording}")] if finding.rewording else []
    for each in finding.claim.citations:
        lines.append(Text(f"{each.stance.capitalize()}: ") + citation_view(each.model_dump()))
    return Text("\n").join(
        lines if finding.claim.citations else [*lines, plain(finding.claim.explanation)]
    )


def _heading(note: Note) -> Text:
    finding = note.finding
    label = finding.claim.label if isinstance(finding, ClaimMark) else None
    return Text.assemble(
        plain(finding.name, STYLES.get(label or "", _NAMES[finding.kind])),
        plain(f" {note.details}", "dim"),
    )


@contextmanager
def showing_findings(text: str) -> Generator[Callable[[Json], None]]:
    """Gives a function that shows an event of the graph's stream on stderr, as it arrives."""
    found: dict[tuple[str, str, int, int], Finding] = {}
    done, counter = count(1), ""
    spinner = Spinner("dots")
    live = Live(Group(*_fitting(text, []), spinner), console=err, transient=True)

    def show(event: Json) -> None:
        nonlocal counter
        if "piece_done" in event:
            counter = f"{next(done)} of {event['piece_done']['of']} done · "
        if not (sent := event.get("finding") or event.get("explained")):
            return
        finding = Finding(**sent)
        found[finding.kind, finding.label, finding.start, finding.end] = finding
        if err.is_terminal:
            live.update(Group(*_fitting(text, [*found.values()]), spinner))
        elif "finding" in event:
            quote = plain(f": “{excerpt(text, finding.start, finding.end)}”")
            err.print(Text.assemble("found ", _heading(Note(0, finding)), quote), soft_wrap=True)

    with live if err.is_terminal else showing_progress():
        tell = (
            (lambda t: spinner.update(text=plain(t)))
            if err.is_terminal
            else current_scope().progress
        )
        with call_scope(progress=lambda doing: tell(counter + doing)):
            yield show


def _fitting(text: str, found: list[Finding]) -> list[RenderableType]:
    """The whole text if the window holds it, else as much as it does from the newest finding on."""
    paragraphs = lay_out(text, merge_findings(text, found))
    newest = found[-1].start if found else 0
    first = max(
        (i for i, paragraph in enumerate(paragraphs) if paragraph.start <= newest), default=0
    )
    options = err.options.update(width=min(err.width, _WIDTH))
    room = max(1, err.height - 2)

    def lines(start: int) -> list[RenderableType]:
        rows = [row for paragraph in paragraphs[start : start + room] for row in _rows(paragraph)]
        drawn = err.render_lines(Group(*rows), options, pad=False)
        return [Text.assemble(*((s.text, s.style or "") for s in line)) for line in drawn]

    whole = lines(0)
    return whole if len(whole) <= room else lines(first)[:room]
