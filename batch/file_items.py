"""The rows of a user's file as a graph's inputs."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..readers.tables.columns import cell_text, find_column, listed, named_column, text_column
from ..readers.tables.reading import Table
from ..schemas.errors import InputError
from .jobs import Item

_SUBJECTS = ("topic", "thesis")


class FileItems:
    """Items read from `table` as they are needed, for a graph whose input has `fields`.

    `columns` names the columns that the user chose, and `values` what holds for every row.
    """

    def __init__(
        self,
        table: Table,
        fields: Collection[str],
        columns: Mapping[str, str | None],
        values: Mapping[str, str | None],
    ) -> None:
        self._table, self._stamp = table, _stamp(table)
        self.values = {field: value for field, value in values.items() if value is not None}
        self.columns = {"text": text_column(table.columns, columns["text"])}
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
        if "focus" in fields and (found := find_column(table.columns, ["focus"])):
            self.columns["focus"] = found
        if "thesis" in fields and not {*self.columns, *self.values}.intersection(_SUBJECTS):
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
            yield Item({**inputs, **self.values}, row.cells)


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
