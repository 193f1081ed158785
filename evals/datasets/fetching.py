"""Downloading a benchmark from its makers' repository, at a pinned commit."""

import hashlib
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from filelock import FileLock

from ...schemas.errors import InputError, RhetographError
from .catalogue import Source
from .files import read_csv

_UPSTREAM = "https://raw.githubusercontent.com"
_PINS = Path(__file__).with_name("pins.tsv")


class Pin(NamedTuple):
    """One file: its place in the set's folder, its checksum, and owner/repository/commit/path."""

    file: str
    sha256: str
    upstream: str


def pins(source: Source) -> list[Pin]:
    """The files that make up a benchmark."""
    rows = (Pin(**row) for row in read_csv(_PINS, delimiter="\t"))
    prefix = f"{source.folder_name}/"
    return [p._replace(file=p.file.removeprefix(prefix)) for p in rows if p.file.startswith(prefix)]


def fetch(source: Source, progress: Callable[[int, int], None] = lambda *_: None) -> Path:
    """The folder with the set's files, each checked against its SHA-256.

    Only what is missing or damaged is downloaded, and a copy under `RHETOGRAPH_DATA` is only read.
    """
    if source.bring:
        raise InputError(
            f"{source.name} can't be redistributed. Get it from its makers ({source.credit}), "
            f"then give `eval` --path, leading to {source.bring}."
        )
    folder, wanted = source.download_folder, pins(source)
    if (local := source.find()) not in (None, folder):
        if damaged := [pin.file for pin in wanted if not _is_whole(local, pin)]:
            raise InputError(
                f"{local / damaged[0]} is missing or isn't the published file. Replace it, or "
                "unset RHETOGRAPH_DATA to download the set."
            )
        return local
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Loaders take a folder that exists to be complete, so it gets its name last.
    partial = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")), ThreadPoolExecutor(8) as pool:
        target = folder if folder.is_dir() else partial
        for pin in wanted:
            (target / pin.file).parent.mkdir(parents=True, exist_ok=True)
        for done, _ in enumerate(pool.map(lambda pin: _download(target, pin), wanted), 1):
            progress(done, len(wanted))
        return target.rename(folder)


def _is_whole(folder: Path, pin: Pin) -> bool:
    file = folder / pin.file
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == pin.sha256


def _download(folder: Path, pin: Pin) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    host = os.environ.get("RHETOGRAPH_DATA_MIRROR") or _UPSTREAM
    url, file = f"{host.rstrip('/')}/{quote(pin.upstream)}", folder / pin.file
    try:
        pooch.retrieve(url, f"sha256:{pin.sha256}", fname=file.name, path=file.parent)
    except OSError as error:
        raise RhetographError(
            f"Can't download {url}: {error}. Run the command again to resume, or set "
            "RHETOGRAPH_DATA to a folder of copies."
        ) from error
    except ValueError as error:
        raise RhetographError(
            f"{url} doesn't have the pinned SHA-256, so it was discarded. Try again, and check "
            "any proxy or mirror in between."
        ) from error
