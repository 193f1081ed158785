"""A run on disk: its settings, and each row appended as it finishes."""

import json
import os
from array import array
from collections.abc import Container, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ..schemas.errors import InputError
from ..schemas.results import Usage

FORMAT = 1

Record = dict[str, Any]
"""A graph's result, with `row` and `input`."""

_SETTINGS, _ROWS = "run.json", "rows.jsonl"


class StoredRun:
    """What a run has recorded. Iterating gives its records in the order of the input.

    Only each record's place in the file is held in memory. A row that was tried again appears in
    the file again, and its last line counts.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._load()

    def _load(self) -> None:
        stored = _stored_settings(self.folder)
        self.settings: dict[str, Any] = stored.get("settings", {})
        self.total: int = stored.get("total", 0)
        self.spent: dict[str, Any] = {}
        """The usage of every call that was paid for, and the seconds, over all sessions."""
        self._places = array("q", [-1]) * self.total
        self._failed: set[int] = set()
        self._retry: set[int] = set()
        self.stopped_by: int | None = None
        """The row whose error last stopped the run."""
        self._end = 0
        if stored and (self.folder / _ROWS).exists():
            with (self.folder / _ROWS).open("rb") as file:
                # A last line without its end was cut off by a kill or a full disk.
                for line in (line for line in file if line.endswith(b"\n")):
                    self._note(_entry(line), len(line))

    @property
    def done(self) -> int:
        """How many rows are recorded, failed ones included."""
        return self.total - self._places.count(-1)

    def __iter__(self) -> Iterator[Record]:
        return self.records(row for row in range(1, self.total + 1) if self._places[row - 1] >= 0)

    def records(self, rows: Iterator[int]) -> Iterator[Record]:
        """The records of `rows`, each of which must be recorded."""
        with ExitStack() as stack:
            file = None
            for row in rows:
                file = file or stack.enter_context((self.folder / _ROWS).open("rb"))
                file.seek(self._places[row - 1])
                yield json.loads(file.readline())["record"]

    def has(self, row: int) -> bool:
        """Whether `row` is recorded."""
        return row <= self.total and self._places[row - 1] >= 0

    def failed(self) -> int:
        """How many rows have the status `error`."""
        return len(self._failed)

    def to_retry(self) -> set[int]:
        """The rows that failed, wholly or in part, for a cause that may pass."""
        return set(self._retry)

    def changes(self, settings: Mapping[str, Any], at_default: Container[str]) -> list[str]:
        """How `settings` differ from this run's, in words.

        An option that didn't exist when the run began is no change if it is `at_default`.
        """
        was, now = dict(self.settings), json.loads(json.dumps(settings))
        old, new = was.pop("options", {}), now.pop("options", {})
        new = {name: value for name, value in new.items() if name in old or name not in at_default}
        return [
            "the input has changed"
            if key == "input"
            else f"{key} was {_short(before.get(key))} and is now {_short(after.get(key))}"
            for before, after in ((old, new), (was, now))
            for key in {**before, **after}
            if before.get(key) != after.get(key) and key != "layout"
        ]

    def _note(self, entry: Mapping[str, Any], size: int) -> None:
        record: Any = entry.get("record")
        whole = (
            isinstance(record, dict) and {"status", "input"} <= record.keys() and "retry" in entry
        )
        if whole and type(row := record.get("row")) is int and 1 <= row <= self.total:
            self._places[row - 1] = self._end
            (self._failed.add if record["status"] == "error" else self._failed.discard)(row)
            (self._retry.add if entry["retry"] else self._retry.discard)(row)
        if isinstance(spent := entry.get("spent"), dict):
            with suppress(ValidationError):
                Usage.model_validate(spent.get("usage"))
                self.spent = spent
        self.stopped_by = entry.get("stopped_by", self.stopped_by)
        self._end += size


class Journal(StoredRun):
    """A run that this process alone may write to. Get one from `open_journal`."""

    def __init__(self, folder: Path, file: BinaryIO) -> None:
        super().__init__(folder)
        self._file = file
        self._unsaved = False
        if file.seek(0, os.SEEK_END) != self._end:
            file.truncate(self._end)

    def start(self, settings: Mapping[str, Any], total: int) -> None:
        """Forget what was recorded, and begin a run of `total` rows."""
        self._file.truncate(0)
        draft = self.folder / f"{_SETTINGS}.new"
        with draft.open("w", encoding="ascii") as file:
            json.dump({"format": FORMAT, "total": total, "settings": settings}, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / _SETTINGS)
        self._load()

    def add(self, record: Record, *, retry: bool = False) -> None:
        """Record a row. With `retry`, the next session tries it again."""
        self._append({"record": record, "retry": retry})

    def note_stop(self, row: int) -> None:
        self._append({"stopped_by": row})

    def retry_failed(self) -> None:
        """Have every row that got no answer run again."""
        rows = [x["row"] for x in self if x["status"] not in ("ok", "abstained")]
        for record in self.records(iter(rows)):
            self.add(record, retry=True)

    def save(self, spent: Mapping[str, Any]) -> None:
        """Note what has been paid so far, and make everything safe from a power cut."""
        if self._unsaved or spent["usage"] != self.spent.get("usage"):
            self._append({"spent": dict(spent)})
            os.fsync(self._file.fileno())
            self._unsaved = False

    def _append(self, entry: Mapping[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        append_whole(self._file, line, self._end)
        self._note(entry, len(line))
        self._unsaved = True


@contextmanager
def open_journal(folder: Path, name: object) -> Generator[Journal, None, None]:
    """The journal in `folder`, locked. `name` is what the user calls the run."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "run.lock").acquire(timeout=0)
    except Timeout:
        raise busy(name) from None
    with lock:
        if (
            not _stored_settings(folder)
            and (folder / _ROWS).exists()
            and (folder / _ROWS).stat().st_size
        ):
            raise InputError(f"{folder / _ROWS} isn't a run's. Move it, or choose another output.")
        with (folder / _ROWS).open("ab", buffering=0) as file:
            yield Journal(folder, file)


def append_whole(file: BinaryIO, data: bytes, end: int) -> None:
    """Append all of `data` to an unbuffered file, or on a full disk leave it `end` bytes long."""
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError:
        file.truncate(end)
        raise


def busy(name: object) -> InputError:
    """The error for a run that another process holds."""
    return InputError(
        f"Another process is already running on {name}. Wait for it, or choose another output."
    )


def read_run(folder: str | os.PathLike[str]) -> StoredRun:
    """The run in `folder`, as far as it has got. Calls no model, and takes no lock."""
    if not (Path(folder) / _SETTINGS).is_file():
        raise InputError(f"There is no run in {folder}: it has no {_SETTINGS}.")
    return StoredRun(Path(folder))


def _stored_settings(folder: Path) -> dict[str, Any]:
    path = folder / _SETTINGS
    if not path.exists():
        return {}
    stored = _entry(path.read_bytes())
    if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise InputError(f"The run in {folder} was made by a newer Rhetograph. Upgrade to use it.")
    total, settings = stored.get("total"), stored.get("settings")
    sound = type(total) is int and 0 <= total < 10**9 and isinstance(settings, dict)
    if not (
        sound and "format" in stored and isinstance(stored["settings"].get("options", {}), dict)
    ):
        raise InputError(
            f"{path} is damaged, or isn't a run's settings. Remove the folder {folder} to start "
            "again, or choose another output."
        )
    return stored


def _entry(line: bytes) -> dict[str, Any]:
    """A damaged line holds nothing, so its row is simply run again."""
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def _short(value: object) -> str:
    text = "not set" if value is None else repr(value)
    return text if len(text) <= 80 else text[:79] + "…"
