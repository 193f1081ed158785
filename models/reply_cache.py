"""Replies kept by request, so that an identical one is asked once."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from ..schemas.errors import StoreError
from ..schemas.home import cache_folder
from .backends.base import Reply

FORMAT = 1
# For so many seconds a server is taken to go on serving the same model.
_SAME_MODEL = 10


class ReplyCache:
    """A SQLite file of replies, or with no path a bounded one in memory. Threads may share it."""

    def __init__(self, path: Path | None, *, limit: int | None = None) -> None:
        self._path, self._limit = path, limit
        self._lock = threading.Lock()
        self._asking: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._variants: dict[str, tuple[float, str]] = {}
        self._listing = threading.Lock()
        with self._guarded():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
            )
            if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise StoreError(f"The reply cache {path} is from a newer Rhetograph. Upgrade.")
            self._db.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);
                CREATE TABLE IF NOT EXISTS first_served (server TEXT PRIMARY KEY, model TEXT);
                PRAGMA user_version = {FORMAT};
            """)

    @classmethod
    def default(cls) -> "ReplyCache":
        """The user's own cache."""
        return cls(cache_folder("replies") / "replies.sqlite")

    def fetch(self, key: str, ask: Callable[[], tuple[Reply, bool]]) -> tuple[Reply, bool]:
        """The reply under `key`, and whether it was there already.

        If it wasn't, `ask` gives it, and says whether it is worth keeping. Other callers with the
        same key wait for that answer.
        """
        with self._lock:
            turn = self._asking.setdefault(key, threading.Semaphore())
        with turn:
            with self._guarded():
                row = self._db.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
            # A damaged reply is asked for again.
            with suppress(ValueError, TypeError):
                return Reply.model_validate_json(row[0]), True
            reply, keep = ask()
            if keep:
                self._put(key, reply)
            return reply, False

    def variant(self, server: str, serving: Callable[[], str | None]) -> str:
        """What to add to a key once `server` has loaded another model under the same name.

        It is empty for the first model that is seen, which so keeps the older replies.
        """
        with self._listing:
            until, variant = self._variants.get(server, (0, ""))
            if time.monotonic() < until:
                return variant
            if now := serving():
                with self._guarded():
                    self._db.execute(
                        "INSERT OR IGNORE INTO first_served VALUES (?, ?)", (server, now)
                    )
                    found = self._db.execute(
                        "SELECT model FROM first_served WHERE server = ?", (server,)
                    )
                    same = found.fetchone()[0] == now
                variant = "" if same else hashlib.sha256(now.encode()).hexdigest()[:16]
            self._variants[server] = time.monotonic() + _SAME_MODEL * (1 if now else 6), variant
            return variant

    def close(self) -> None:
        with self._guarded():
            self._db.close()

    def _put(self, key: str, reply: Reply) -> None:
        with self._guarded():
            added = self._db.execute(
                "INSERT OR REPLACE INTO replies VALUES (?, ?)", (key, reply.model_dump_json())
            )
            if self._limit:
                oldest = (added.lastrowid or 0) - self._limit
                self._db.execute("DELETE FROM replies WHERE rowid <= ?", (oldest,))

    @contextmanager
    def _guarded(self) -> Generator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                raise StoreError(
                    f"The reply cache {self._path} can't be used: {error}. "
                    "Free some disk space, or delete the file if it is damaged."
                ) from error
