"""What every reader gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """The text to analyse, where it came from, and what a reader should know was left out."""

    text: str
    source: str
    title: str | None = None
    warnings: tuple[str, ...] = ()
    # When it says that it was published, as YYYY-MM-DD.
    date: str | None = None
    # In subtitles: the offset at which each cue starts, and its time.
    cue_times: tuple[tuple[int, str], ...] = ()
