"""Chat threads, kept in one SQLite file as LangGraph checkpoints with a table of titles."""

import errno
import sqlite3
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from textwrap import shorten
from typing import TypeVar

from filelock import FileLock, Timeout
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from ..schemas.errors import InputError, StoreError, unknown
from ..schemas.home import data_folder, is_name

_FORMAT = 1
# In the metadata of a checkpoint that later turns replace. Those without it are always kept.
_REPLACEABLE = "replaceable"
_KEPT = 2
_NO_ROOM = "Free some space on its disk, and try again. The threads are unharmed."
_NO_ACCESS = "Make it and its folder writable, or set RHETOGRAPH_HOME. The threads are unharmed."
_CURES = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: "Check its disk for free space and faults, and try again.",
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_PERM: _NO_ACCESS,
    sqlite3.SQLITE_BUSY: "Close the other program that has it open, and try again.",
}

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    name: str
    updated: str
    title: str


class Threads:
    """The open file. `saver` is the checkpointer of its threads."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.saver, self.path = SqliteSaver(connection), path

    def config(self, name: str) -> RunnableConfig:
        """For a turn of that thread."""
        return {"configurable": {"thread_id": name}, "metadata": {_REPLACEABLE: True}}

    def read(self, name: str, load: Callable[[RunnableConfig], T]) -> tuple[T, bool]:
        """The thread as `load` reads it, and whether damaged checkpoints had to be set aside."""
        with self.saver.cursor(transaction=False) as cursor:
            rows = cursor.execute(
                "SELECT checkpoint_id FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = '' "
                "ORDER BY checkpoint_id DESC",
                (name,),
            ).fetchall()
        fault: Exception | None = None
        for [checkpoint] in rows or [(None,)]:
            try:
                found = load({"configurable": {"thread_id": name, "checkpoint_id": checkpoint}})
            except sqlite3.DatabaseError:
                raise
            # Damaged bytes can decode to anything, and so can fail in any way.
            except Exception as error:
                fault = fault or error
                continue
            if fault:
                with self.saver.cursor() as cursor:
                    cursor.execute(
                        "UPDATE checkpoints SET checkpoint_ns = 'damaged' "
                        "WHERE thread_id = ? AND checkpoint_id > ?",
                        (name, checkpoint),
                    )
            return found, bool(fault)
        raise StoreError(
            f"The thread {name} in {self.path} is damaged, and the other threads are not affected. "
            f"Start another, or remove it with `rhetograph chat --delete {name}`."
        ) from fault

    def prune(self, name: str) -> None:
        """Each checkpoint holds the whole thread, so only the last and a spare are kept."""
        with self.saver.cursor() as cursor:
            replaced = cursor.execute(
                "SELECT thread_id, checkpoint_id FROM checkpoints WHERE thread_id = ? "
                "AND checkpoint_ns = '' AND instr(CAST(metadata AS TEXT), ?) "
                "ORDER BY checkpoint_id DESC",
                (name, f'"{_REPLACEABLE}"'),
            ).fetchall()[_KEPT:]
            for table in ("writes", "checkpoints"):
                cursor.executemany(
                    f"DELETE FROM {table} WHERE thread_id = ? AND checkpoint_id = ?", replaced
                )

    def entries(self) -> list[Entry]:
        """The latest first."""
        with self.saver.cursor() as cursor:
            rows = cursor.execute("SELECT name, updated, title FROM threads ORDER BY updated DESC")
            return [Entry(*row) for row in rows]

    def touch(self, name: str, message: str) -> None:
        """Note that a thread goes on now. Its first message becomes its title."""
        title = shorten(message[:500], 70, placeholder="…")
        with self.saver.cursor() as cursor:
            cursor.execute(
                "INSERT INTO threads VALUES (?, ?, ?) "
                "ON CONFLICT (name) DO UPDATE SET updated = excluded.updated",
                (name, datetime.now(UTC).isoformat(), title),
            )

    def delete(self, name: str) -> None:
        if name not in (names := [entry.name for entry in self.entries()]):
            raise unknown("thread", name, names) if names else InputError("There are no threads.")
        with self.holding(name):
            self.saver.delete_thread(name)
            with self.saver.cursor() as cursor:
                cursor.execute("DELETE FROM threads WHERE name = ?", (name,))

    @contextmanager
    def holding(self, name: str) -> Generator[None]:
        """Two chats on one thread would each overwrite the other's turns."""
        if not is_name(name):
            raise InputError("A thread's name has up to 64 letters, digits, - and _.")
        lock = FileLock(data_folder("chats") / "locks" / name)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"The thread {name} is open in another chat. Close it.") from None
        except OSError as error:
            raise _unusable(self.path, error) from error
        try:
            yield
        finally:
            lock.release()


@contextmanager
def open_threads() -> Generator[Threads]:
    path = data_folder("chats") / "threads.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(path, error) from error
    try:
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version > _FORMAT:
                raise StoreError(
                    f"The chat threads in {path} are in format {version}, and this Rhetograph "
                    f"reads format {_FORMAT}. Upgrade it."
                )
            connection.executescript(
                "PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS threads (name TEXT PRIMARY KEY, updated, title);"
            )
            if version < _FORMAT:
                connection.execute(f"PRAGMA user_version = {_FORMAT}")
            yield Threads(connection, path)
    except sqlite3.DatabaseError as error:
        raise _unusable(path, error) from error


def _unusable(path: Path, error: OSError | sqlite3.DatabaseError) -> StoreError:
    if isinstance(error, OSError):
        cure = _NO_ROOM if error.errno in (errno.ENOSPC, errno.EDQUOT) else _NO_ACCESS
    else:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cure = _CURES.get(code, "Move the file away to start anew.")
    return StoreError(f"The chat threads in {path} can't be used: {error}. {cure}")
