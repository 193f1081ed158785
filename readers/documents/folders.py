"""The documents in a folder and its subfolders."""

import os
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (
    *(".txt", ".text", ".md", ".markdown", ".mdx", ".html", ".htm", ".xhtml", ".pdf", ".docx"),
    *(".srt", ".vtt"),
)


class Listing(NamedTuple):
    documents: list[Path]
    # By folder, why it gave none.
    faults: dict[str, str]
    warnings: tuple[str, ...]


def list_folder(folder: Path) -> Listing:
    """The files with a document's suffix, and Telegram's export. Hidden files are passed over."""
    unlisted: list[OSError] = []
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Word keeps a lock file beside an open document, under a name that starts with "~$".
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    faults = {error.filename: f"It can't be read: {error.strerror}." for error in unlisted}
    named = (p for p in found if p.suffix.lower() in SUFFIXES or p.name == "result.json")
    known = {path for path in named if path.is_file() or not path.exists()}
    if not known:
        faults[str(folder)] = "The folder holds no text, Markdown, HTML, PDF or docx file."
    others = sorted(path.name for path in found if path not in known)
    names = ", ".join(others[:5]) + (f" and {len(others) - 5:,} more" if others[5:] else "")
    told = f"Left out, for their suffixes: {names}. Name such a file to have it read."
    return Listing(sorted(known), faults, (told,) if known and others else ())
