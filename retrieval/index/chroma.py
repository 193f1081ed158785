"""The two places where Chroma runs: in this process, or on a server."""

import json
import logging
import os
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock

from ...schemas.errors import RhetographError, StoreError
from ...schemas.home import cache_folder
from ..store import files

URL_VARIABLE = "RHETOGRAPH_CHROMA_URL"
_SERVER_SECONDS = 60
_MANIFEST = "manifest.json"

# Brings a client's collections up to date, and says whether it changed any.
Update = Callable[[Any], bool]


def server_url() -> str | None:
    return os.environ.get(URL_VARIABLE) or None


def is_chroma_failure(error: BaseException) -> bool:
    """Whether building the index anew may help."""
    # Chroma's Rust core panics with an exception that isn't an Exception.
    panic = type(error).__name__ == "PanicException"
    return not isinstance(error, RhetographError) and (panic or isinstance(error, Exception))


class Embedded:
    """Chroma in this process, on a private copy of a saved index.

    Chroma's files can't be shared between processes, and damaged ones can crash it. So it never
    opens the saved index, only a copy whose checksums are right. Where the disk has no room for
    that, the index is built in memory.
    """

    def __init__(self, saved: Path) -> None:
        self.saved = saved
        self.close: Callable[[], object] = lambda: None

    def open(self, update: Update, afresh: bool) -> Any:
        self.close()
        try:
            return self._on_disk(update, afresh)
        except BaseException as error:
            self.close()
            unwritable = isinstance(error, StoreError) and isinstance(error.__cause__, OSError)
            if not (unwritable or (afresh and is_chroma_failure(error))):
                raise
        update(client := _embedded_client(None))
        logging.getLogger(__name__).warning(
            "Can't keep an index in %s, so it was built in memory. Check that folder's permissions "
            "and free space.",
            self.saved.parent,
        )
        return client

    def _on_disk(self, update: Update, afresh: bool) -> Any:
        with files.writing(self.saved.parent):
            copy, lock = _private_folder()
            clients: list[Any] = []
            self.close = weakref.finalize(self, _discard, clients, copy, lock)
            if not afresh and self._is_sound():
                shutil.copytree(self.saved, copy, dirs_exist_ok=True)
            clients.append(_embedded_client(copy))
            if update(clients[0]):
                clients.pop().close()
                self._save(copy)
                clients.append(_embedded_client(copy))
        return clients[0]

    def failure(self, error: BaseException) -> StoreError:
        return StoreError(
            f"Chroma couldn't build the index in {self.saved}: {error}. Check that folder's "
            "permissions and free space. The store itself is unharmed."
        )

    def _is_sound(self) -> bool:
        with suppress(OSError, ValueError):
            return json.loads((self.saved / _MANIFEST).read_bytes()) == _manifest(self.saved)
        return False

    def _save(self, copy: Path) -> None:
        """The old index goes only once the new one is whole. Without room, it stays."""
        draft = self.saved.with_name(f".{self.saved.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            shutil.copytree(copy, draft)
            (draft / _MANIFEST).write_text(json.dumps(_manifest(draft)))
            shutil.rmtree(self.saved, ignore_errors=True)
            self.saved.unlink(missing_ok=True)
            draft.rename(self.saved)
        shutil.rmtree(draft, ignore_errors=True)


class Server:
    """A Chroma server. It is sent ids, vectors and hashes, never texts."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def open(self, update: Update, afresh: bool) -> Any:
        import chromadb
        import httpx

        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise StoreError(f"{URL_VARIABLE} must be a URL such as http://localhost:8000.")
        # Chroma's client waits for ever, so find out first whether anything answers.
        httpx.get(f"{self.url}/api/v2/heartbeat", timeout=5).raise_for_status()
        client: Any = chromadb.HttpClient(self.url, settings=_settings())
        client._server._session.timeout = _SERVER_SECONDS
        update(client)
        return client

    def failure(self, error: BaseException) -> StoreError:
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        return StoreError(
            f"Can't use the Chroma server at {host} ({type(error).__name__}). Start it with "
            f"`chroma run`, or unset {URL_VARIABLE} to keep the index in this process."
        )


def _settings() -> Any:
    from chromadb.config import Settings

    return Settings(anonymized_telemetry=False)


def _embedded_client(folder: Path | None) -> Any:
    import chromadb

    if folder is None:
        return chromadb.EphemeralClient(_settings())
    return chromadb.PersistentClient(folder, _settings())


def _manifest(folder: Path) -> dict[str, object]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != _MANIFEST)
    sums = {path.relative_to(folder).as_posix(): zlib.crc32(path.read_bytes()) for path in paths}
    return {"format": 1, "chroma": version("chromadb"), "files": sums}


def _private_folder() -> tuple[Path, FileLock]:
    """A new folder, locked while it is in use. Those that killed processes left are removed."""
    parent = cache_folder("indexes") / "in-use"
    with files.writing(parent):
        for old in [path for path in parent.iterdir() if path.is_dir()]:
            with suppress(OSError):
                _discard([], old, _hold(old))
        folder = Path(tempfile.mkdtemp(dir=parent))
        return folder, _hold(folder)


def _hold(folder: Path) -> FileLock:
    lock = FileLock(f"{folder}.lock", timeout=0, thread_local=False)
    lock.acquire()
    return lock


def _discard(clients: list[Any], folder: Path, lock: FileLock) -> None:
    for client in clients:
        with suppress(Exception):
            client.close()
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
