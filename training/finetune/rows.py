"""The one shape that every source of training rows is read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...classifiers.encoder import Query
from ...classifiers.encoder.manifest import OWN_LABELS
from ...schemas.errors import InputError
from ...schemas.taxonomy import Taxonomy


@dataclass(frozen=True)
class Row:
    """One text, and what is known of it for one head."""

    text: str
    head: str = OWN_LABELS
    """`fallacy`, `persuasion`, `disinformation`, `stance`, or `labels` for labels of your own."""
    labels: Sequence[str] = ()
    """For persuasion and your own labels, all that apply. Elsewhere any one of them is right."""
    unknown: Sequence[str] = ()
    """Of labels that apply side by side: those that this row says nothing about."""
    focus: Sequence[str | tuple[int, int]] = ()
    thesis: str | None = None
    held_out: bool | None = None
    """None leaves the choice to `train`."""
    group: str | None = None
    """The rows of a group, such as an article's sentences, are held out together or not at all."""
    weight: float = 1.0
    source: str = ""
    number: int = 0
    """Its place in its source, for messages."""

    def __post_init__(self) -> None:
        for name in ("labels", "unknown", "focus"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if not 0 < self.weight < float("inf"):
            raise InputError(f"{self.place} has the weight {self.weight}. Give a positive number.")

    @property
    def query(self) -> Query:
        return Query(self.text, self.focus, self.thesis if self.head == "stance" else None)

    @property
    def place(self) -> str:
        return f"Row {self.number} of {self.source}" if self.source else "A row"


@dataclass(frozen=True)
class Rows:
    """A source of rows, with what the model card should say of it."""

    name: str
    rows: Sequence[Row] = field(repr=False)
    credit: str = ""
    licence: str = ""
    taxonomy: Taxonomy | None = field(default=None, repr=False)
    notes: Sequence[str] = ()
    """What the user should know of how it was read."""


def places(rows: Iterable[Row], most: int = 6) -> str:
    """Where the first few rows are, as in "rows 3, 8 of mine.csv"."""
    rows = list(rows)
    numbers: dict[str, list[str]] = {}
    for row in rows[:most]:
        numbers.setdefault(row.source, []).append(str(row.number))
    shown = (f"row{'s' * (len(n) > 1)} {', '.join(n)} of {name}" for name, n in numbers.items())
    return "; ".join(shown) + (f", and {len(rows) - most:,} more" if len(rows) > most else "")


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
