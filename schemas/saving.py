"""Writing a file so that a failure leaves the earlier one whole."""

import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from .errors import StoreError


def save(path: Path, text: str) -> None:
    """Write beside `path`, then rename. A full disk or a read-only folder is a `StoreError`."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.draft")
    data = text.encode(errors="replace")
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe can't be replaced.
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StoreError(
            f"{path} can't be written: {error.strerror}. Free some space, or check the folder's "
            "permissions. Nothing was changed."
        ) from error
