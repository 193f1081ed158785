"""The rows of a user's file as a graph's inputs."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo

from ..readers.tables.columns import cell_text, find_column, listed, named_column
from ..readers.tables.reading import Table
from ..schemas.errors import InputError
from .jobs import Item

_SUBJECTS = ("topic", "thesis")
_ALWAYS_SENT = ("text", "focus", *_SUBJECTS)


class FileItems:
    """Items read from `table` as they are needed, for a graph whose input has `fields`.

    `columns` names the columns that the user chose, and `values` what holds for every row.
    """

    def __init__(
        self,
        table: Table,
        fields: Mapping[str, FieldInfo],
        columns: Mapping[str, str | None],
        values: Mapping[str, str | None],
    ) -> None:
        self._table, self._stamp = table, _stamp(table)
        self.values = {field: value for field, value in values.items() if value is not None}
        self.columns = {"text": table.text_column(columns["text"])}
        for field in _SUBJECTS:
            named = columns[field]
            if field not in fields:
                if named or field in self.values:
                    raise InputError(f"This graph takes no {field}. Leave it out.")
            elif named and field in self.values:
                raise InputError(f"Give --{field} or --{field}-column, not both.")
            elif named:
                self.columns[field] = named_column(table.columns, named)
            # A subject given for every row isn't mixed with one that a column happens to hold.
            elif not self.values and (found := find_column(table.columns, [field])):
                self.columns[field] = found
        optional = [f for f in _SUBJECTS if f in fields and not fields[f].is_required()]
        self.columns |= input_columns(
            fields, table.columns, given={*self.columns, *self.values, *optional}
        )
        if set(_SUBJECTS) <= fields.keys() and not {*self.columns, *self.values}.intersection(
            _SUBJECTS
        ):
            raise InputError(
                "A stance needs a topic or a thesis. Give --topic or --thesis, or name a column "
                f"with --topic-column or --thesis-column. The columns are: {listed(table.columns)}."
            )

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Item]:
        for row in self._table:
            if _stamp(self._table) != self._stamp:
                raise InputError(
                    f"{self._table.path} changed while it was being run. Restore it to resume, "
                    "or pass --overwrite to start again."
                )
            inputs = {f: _input(f, row.cells.get(column)) for f, column in self.columns.items()}
            # An empty cell leaves an outside task's own input at its default.
            inputs = {f: value for f, value in inputs.items() if value != "" or f in _ALWAYS_SENT}
            yield Item({**inputs, **self.values}, row.cells)


def input_columns(
    fields: Mapping[str, FieldInfo], columns: Sequence[str], given: Container[str]
) -> dict[str, str]:
    """The column of the same name for each input that isn't `given`. A required one needs it."""
    found: dict[str, str] = {}
    for name, field in fields.items():
        # Beside a text, a `url` column says where it came from, and is nothing to fetch.
        if name in given or (name == "url" and not field.is_required()):
            continue
        if column := find_column(columns, [name]):
            found[name] = column
        elif field.is_required():
            raise InputError(
                f"This graph needs a column called {name!r}. The columns are: {listed(columns)}."
            )
    return found


def _input(field: str, cell: Any) -> Any:
    if isinstance(cell, list | dict):
        # Left as it is, for the graph to accept (a list of parts to focus on) or refuse.
        return cell
    return cell_text(cell)


def _stamp(table: Table) -> tuple[int, int] | None:
    try:
        found = table.path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns
