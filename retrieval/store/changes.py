"""Changes to a store's files. Each happens whole or not at all."""

import shutil
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ...schemas.errors import InputError
from ...schemas.taxonomy import BUILT_IN, Taxonomy, load_taxonomy
from ..index.collections import drop_indexes
from ..index.vectors import embed_query
from . import files
from .records import Example, Header, Record

# Edits the records in place, and says how many came or went.
Change = Callable[[dict[str, Record]], int]


def adding(incoming: Sequence[Record], replacing: Callable[[Record], bool] | None) -> Change:
    def change(kept: dict[str, Record]) -> int:
        for key in [key for key, record in kept.items() if replacing and replacing(record)]:
            del kept[key]
        before = len(kept)
        for record in incoming:
            kept[record.id] = _merged(kept.get(record.id), record)
        return len(kept) - before

    return change


def removing(store: str, ids: Collection[str], label: str | None) -> Change:
    def change(kept: dict[str, Record]) -> int:
        doomed = {key for key, r in kept.items() if label and getattr(r, "label", "") == label}
        absent = [key for key in ids if key not in kept]
        if absent or (label and not doomed):
            raise InputError(
                f"The store {store} has no {absent[0] if absent else label!r}, so nothing "
                f"was removed. See what it holds: rhetograph store show {store}"
            )
        return len([kept.pop(key) for key in doomed.union(ids)])

    return change


def rewrite(folder: Path, change: Change, embedder: str | None, taxonomy: Taxonomy | None) -> int:
    """Make the change, record the embedder and taxonomy if given, and fold in the log."""
    file, log_file = folder / files.STORE_FILE, folder / files.LOG_FILE
    if embedder:
        embed_query("An embedder that can't load must not be recorded.", embedder)
    with files.writing(folder):
        old = files.read(file) if file.is_file() else files.Contents(Header(), {})
        log = files.read_log(log_file)
        kept = {key: files.explained(record, log) for key, record in old.records.items()}
        count = change(kept)
        header = Header(
            embedder=embedder or old.header.embedder,
            taxonomy=_portable(taxonomy) if taxonomy else old.header.taxonomy,
        )
        if not file.is_file() or header != old.header or kept != old.records:
            files.write(file, header, kept.values())
            log_file.unlink(missing_ok=True)
    return count


def export(path: str | Path, header: Header, records: Sequence[Record]) -> None:
    """Write a copy, over nothing but an earlier one."""
    target = Path(path).expanduser()
    in_use = target.name == files.STORE_FILE and target.with_name(files.LOCK_FILE).exists()
    if target.exists() and (in_use or not files.is_store(target)):
        raise InputError(f"{path} exists, and isn't an earlier export. Choose another file.")
    try:
        files.write(target, header, records)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Can't write {path}: {cause}. Choose another file.") from error


def delete(folder: Path) -> None:
    with files.writing(folder):
        (folder / files.STORE_FILE).unlink()
        (folder / files.LOG_FILE).unlink(missing_ok=True)
    drop_indexes(folder)
    if {path.name for path in folder.iterdir()} <= {files.LOCK_FILE}:
        shutil.rmtree(folder, ignore_errors=True)


def _merged(old: Record | None, new: Record) -> Record:
    if not (isinstance(old, Example) and isinstance(new, Example)):
        return new
    if old.explanation or not new.explanation:
        return old
    return old.model_copy(update=new.model_dump(include={"explanation", "explained_by"}))


def _portable(taxonomy: Taxonomy) -> str | Taxonomy:
    """A user's own taxonomy travels inside the store, so that its file needn't."""
    if taxonomy.name in BUILT_IN and taxonomy == load_taxonomy(taxonomy.name):
        return taxonomy.name
    return taxonomy
