"""The user's output file, which follows the journal.

It always holds the start of what the journal would write. That is how a file is known to be this
run's, and why a row cut off by a kill is neither lost nor doubled.
"""

import sys
from collections.abc import Container, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count, islice, takewhile
from pathlib import Path
from typing import BinaryIO

from ..schemas.errors import InputError
from . import formats
from .journal import Record, StoredRun, append_whole, busy
from .slim import slim_rows, write_csv, write_workbook


class Output:
    """An open output file. Get one from `open_output`."""

    def __init__(self, file: BinaryIO, run: StoredRun, *, new: bool) -> None:
        self.new = new
        """Whether the file didn't exist until now."""
        self._file, self._run = file, run
        self._next, self._end = 1, 0

    def is_ours(self) -> bool:
        """Whether the file holds nothing but what the run wrote there."""
        self._file.seek(0)
        for piece in self._pieces(()):
            found = self._file.read(len(piece))
            if found != piece:
                return piece.startswith(found)
        return not self._file.read(1)

    def clear(self) -> None:
        """Empty the file."""
        self._file.truncate(0)

    def rewind(self, waiting: Container[int]) -> None:
        """Cut the file back to its whole rows before the first of those `waiting` for a retry."""
        size = self._file.seek(0, 2)
        self._next, self._end = 1, 0
        for row, piece in enumerate(self._pieces(waiting)):
            if self._end + len(piece) > size:
                break
            self._next, self._end = row + 1, self._end + len(piece)
        self._file.truncate(self._end)
        if not self._end:
            self._write(formats.header(self._run.settings["layout"]))

    def catch_up(self, waiting: Container[int] = ()) -> None:
        """Append the recorded rows that are next in order, up to the first one `waiting`."""
        pieces = self._lines(self._next, waiting)
        while some := list(islice(pieces, 64)):
            self._write(b"".join(some))
            self._next += len(some)

    def finish(self) -> None:
        """Write what is still missing, once a session has ended."""
        self.catch_up()

    def _write(self, piece: bytes) -> None:
        append_whole(self._file, piece, self._end)
        self._end += len(piece)

    def _pieces(self, waiting: Container[int]) -> Iterator[bytes]:
        return chain([formats.header(self._run.settings.get("layout"))], self._lines(1, waiting))

    def _lines(self, first: int, waiting: Container[int]) -> Iterator[bytes]:
        layout = self._run.settings.get("layout")
        return (formats.line(record, layout) for record in self._records(first, waiting))

    def _records(self, first: int = 1, waiting: Container[int] = ()) -> Iterator[Record]:
        rows = takewhile(lambda row: self._run.has(row) and row not in waiting, count(first))
        return self._run.records(rows)


class SlimOutput(Output):
    """An output that is written whole when a session ends, from a copy kept beside the journal."""

    def __init__(self, file: BinaryIO, run: StoredRun, *, new: bool, suffix: str) -> None:
        super().__init__(file, run, new=new)
        self._copy = run.folder / f"output{suffix}"

    def rewind(self, waiting: Container[int]) -> None:
        pass

    def catch_up(self, waiting: Container[int] = ()) -> None:
        pass

    def finish(self) -> None:
        write = write_workbook if self._copy.suffix == ".xlsx" else write_csv
        draft = self._copy.with_suffix(".new")
        with draft.open("wb") as file:
            write(slim_rows(self._records, self._run.settings["layout"]), file)
        # In this order the file is always the start of the copy, wherever a kill falls.
        self.clear()
        draft.replace(self._copy)
        self._end = 0
        for piece in self._pieces(()):
            self._write(piece)

    def _pieces(self, waiting: Container[int]) -> Iterator[bytes]:
        if self._copy.exists():
            with self._copy.open("rb") as file:
                yield from iter(partial(file.read, 2**20), b"")


def check_path(out: Path, source: Path) -> None:
    """Raise `InputError` if `out` can't be the output for `source`."""
    if out.suffix.lower() not in (".jsonl", ".ndjson", ".csv", ".xlsx"):
        raise InputError(f"The output must be a .jsonl, .csv or .xlsx file, unlike {out}.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} isn't a regular file. Choose another output.")
    if out.exists() and out.samefile(source):
        raise InputError(f"{out} is the input, which is never overwritten. Choose another output.")


@contextmanager
def open_output(path: Path, run: StoredRun, *, slim: bool) -> Generator[Output, None, None]:
    """The file at `path`, created if need be and otherwise untouched."""
    new = not path.exists()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b", buffering=0)
    except OSError as error:
        raise InputError(
            f"{path} can't be written: {error.strerror}. Close it if it is open in another "
            "program, or choose another output."
        ) from error
    with file:
        if sys.platform != "win32":
            import fcntl

            # The journal's lock isn't seen by a process with another RHETOGRAPH_HOME.
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise busy(path) from None
        kind = partial(SlimOutput, suffix=path.suffix.lower()) if slim else Output
        yield kind(file, run, new=new)
