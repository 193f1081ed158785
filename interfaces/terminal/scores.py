"""Scores in a terminal."""

from collections.abc import Iterable

from rich import box
from rich.table import Table

from ..reports.score_sections import Section, Summary, run_facts, run_heading, run_sections
from .console import named_rows, out, plain

_ROWS_SHOWN = 40
# A first column no wider than this holds names, which are never broken across lines.
_NAME_LENGTH = 32


def print_run(summary: Summary) -> None:
    """A run's scores and one-line facts first, then its other tables."""
    title, subtitle = run_heading(summary)
    out.print(plain(title, "bold"), plain(subtitle), sep="\n")
    scores, *others = run_sections(summary)
    print_sections([scores])
    facts = named_rows("bold")
    for name, fact in run_facts(summary):
        facts.add_row(plain(name), plain(fact))
    out.print("", facts)
    print_sections(others)


def print_sections(sections: Iterable[Section]) -> None:
    """Each table under its title. Cells wrap and are never cut."""
    for section in sections:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for at, heading in enumerate(section.header):
            side = "left" if at < section.text_columns else "right"
            whole = at == 0 and all(len(row[0]) <= _NAME_LENGTH for row in section.rows)
            table.add_column(plain(heading), justify=side, overflow="fold", no_wrap=whole)
        for row in section.rows[:_ROWS_SHOWN]:
            table.add_row(*map(plain, row))
        out.print()
        out.print(plain(section.title, "bold"), table)
        if (more := len(section.rows) - _ROWS_SHOWN) > 0:
            out.print(plain(f"and {more:,} more rows, which --json gives"))
