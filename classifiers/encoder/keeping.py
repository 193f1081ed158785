"""Saving, removing and copying weights. Nothing here leaves a half-written set under a name."""

import os
import shutil
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...schemas.errors import InputError, RhetographError
from ...schemas.home import data_folder, is_name
from .weights import (
    CARD,
    HASHES,
    MANIFEST,
    SHIPPED,
    TENSORS,
    Weights,
    find_weights,
    own_folder,
    replaced_folder,
    weights_names,
)


@contextmanager
def claiming(name: str) -> Generator[None]:
    """Hold the right to change the user's weights of this name."""
    if not is_name(name):
        raise InputError(f"{name!r} can't name weights. Use up to 64 letters, digits, '-' and '_'.")
    if (SHIPPED / name / MANIFEST).is_file() and not own_folder(name).is_dir():
        raise InputError(f"The weights {name!r} come with Rhetograph, and are read-only.")
    lock = FileLock(data_folder("weights") / f"{name}.lock", timeout=0)
    try:
        with writing(data_folder("weights")):
            data_folder("weights").mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another run is changing the weights {name!r}. Wait, or use another name."
                ) from None
        yield
    finally:
        lock.release()


@contextmanager
def writing(folder: Path) -> Generator[None]:
    """Turn a failed write, such as to a full disk, into an error that says what to do."""
    try:
        yield
    except OSError as error:
        raise RhetographError(
            f"Can't write to {folder}: {error.strerror or error}. Make room there or choose "
            "another place (RHETOGRAPH_HOME), and run the same command again. "
            "Existing weights are unharmed."
        ) from error


def install(name: str, files: Mapping[str, bytes]) -> Weights:
    """Keep these files as the weights `name`, which the caller has claimed."""
    folder, old = own_folder(name), replaced_folder(name)
    with _staged(folder.with_name(f"{name}.new"), files) as new:
        if folder.exists():
            shutil.rmtree(old, ignore_errors=True)
            folder.rename(old)
        new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
    return find_weights(name)


def remove_weights(name: str) -> None:
    """Delete the user's weights of this name, even damaged ones."""
    if name not in weights_names():
        find_weights(name)
    with claiming(name), writing(own_folder(name)):
        for folder in (replaced_folder(name), own_folder(name)):
            if folder.exists():
                shutil.rmtree(folder)


def export_weights(name: str, folder: Path) -> None:
    """Copy weights into a folder that doesn't exist yet, or is empty."""
    folder = folder.expanduser().absolute()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Name a new or an empty folder.")
    files = _files(find_weights(name))
    with _staged(folder.with_name(f".{folder.name}.{os.getpid()}.new"), files) as new:
        if folder.exists():
            folder.rmdir()
        new.rename(folder)


def import_weights(name: str, folder: Path, *, replace: bool = False) -> Weights:
    """Keep the weights in an exported folder under `name`."""
    files = _files(find_weights(folder))
    with claiming(name):
        if name in weights_names() and not replace:
            raise InputError(f"There are weights {name!r} already. Add --replace, or rename these.")
        return install(name, files)


def _files(weights: Weights) -> dict[str, bytes]:
    files = {TENSORS: weights.tensor_bytes()}
    for name in (MANIFEST, HASHES, CARD):
        if not (weights.folder / name).is_file():
            raise InputError(f"The weights in {weights.folder} lack {name}. Copy them again.")
        files[name] = (weights.folder / name).read_bytes()
    # Such as the thresholds that were measured for the shipped weights.
    return files | {path.name: path.read_bytes() for path in weights.folder.glob("*.json")}


@contextmanager
def _staged(folder: Path, files: Mapping[str, bytes]) -> Generator[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        with writing(folder.parent):
            folder.mkdir(parents=True)
            for name, content in files.items():
                with (folder / name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
