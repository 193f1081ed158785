"""Chat threads, kept in one SQLite file as LangGraph checkpoints with a table of titles."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import shorten

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver

from ..schemas.errors import InputError, StoreError, unknown
from ..schemas.home import data_folder, is_name

_FORMAT = 1


@dataclass(frozen=True)
class Entry:
    name: str
    updated: str
    title: str


class Threads:
    """The open file. `saver` is the checkpointer of its threads."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.saver = SqliteSaver(connection)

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
        try:
            yield
        finally:
            lock.release()


@contextmanager
def open_threads() -> Generator[Threads]:
    path = data_folder("chats") / "threads.sqlite"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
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
                f"PRAGMA user_version = {_FORMAT};"
            )
            yield Threads(connection)
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"The chat threads in {path} can't be used: {error}. Move the file away to start anew."
        ) from error
