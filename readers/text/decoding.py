"""Bytes turned into text, whichever encoding they were saved in."""

import codecs
import io
import re
from itertools import islice
from typing import BinaryIO, NamedTuple

from ...schemas.errors import InputError

# chardet knows a hundred encodings, and takes a short text for a rare one as readily as any.
_IN_USE = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp850", "cp874"),
    *("iso8859-2", "koi8-r", "cp932", "cp949", "euc-jp", "gb18030", "big5hkscs"),
)
# A terminal's codes and DOS's end-of-file mark, for which chardet would call a short text binary.
_DEBRIS = re.compile(rb"[\x07\x08\x1a\x1b]")
_SAMPLE = 1 << 16


class Decoded(NamedTuple):
    text: str
    warnings: tuple[str, ...]


def decode(
    data: bytes, name: str, encoding: str | None = None, declared: str | None = None
) -> Decoded:
    """The text in `data`, without a byte order mark and with its line ends as they are.

    Raises `InputError`, which speaks of `name`, for bytes that are damaged or aren't text.
    """
    found, warnings = find_encoding(io.BytesIO(data), name, encoding, declared)
    try:
        return Decoded(data.decode(found), warnings)
    except UnicodeError as error:
        raise undecodable(name, found, error) from None


def find_encoding(
    file: BinaryIO, name: str, given: str | None = None, declared: str | None = None
) -> tuple[str, tuple[str, ...]]:
    """The encoding of `file`, and a warning if it is a guess.

    The user's `given` one always holds. Pages and servers often declare a legacy encoding for
    Unicode, or the reverse, so a `declared` one only takes the place of a guess.
    """
    import chardet

    if given:
        if not (known := _codec(given)):
            raise InputError(f"Unknown encoding {given!r}. Give one such as utf-8 or cp1252.")
        return known, ()
    file.seek(0)
    # A long file's only accents may come late.
    lines = iter(lambda: file.readline(_SAMPLE), b"")
    sample = file.read(_SAMPLE) + next(lines, b"")
    sample += b"".join(islice((line for line in lines if not line.isascii()), 200))
    sample = _DEBRIS.sub(b" ", sample)
    guess = chardet.detect(sample, include_encodings=_IN_USE, max_bytes=len(sample) + 1)["encoding"]
    if guess is None:
        raise InputError(f"{name} isn't a text file. Save or export it as UTF-8 text.")
    found = _codec("utf-8" if guess == "ascii" else guess) or guess
    if found.startswith("utf"):
        return found, ()
    if (stated := _codec(declared or "")) and not stated.startswith("utf"):
        # As in browsers, Latin-1 stands for its Windows superset.
        return "cp1252" if stated in ("iso8859-1", "ascii") else stated, ()
    return found, (
        f"{name} isn't UTF-8, and was read as {found}, which is a guess. If letters look wrong, "
        "name the right one with --encoding, or save the file as UTF-8.",
    )


def undecodable(name: str, encoding: str, error: UnicodeError) -> InputError:
    """The error for bytes that `encoding` has no letter for. It shows the words before them."""
    where = ""
    if isinstance(error, UnicodeDecodeError):
        before = error.object[: error.start].decode(encoding, "ignore")[-40:]
        where = f" after {before!r}" if before else " at its start"
    return InputError(
        f"{name} isn't valid {encoding.removesuffix('-sig')}{where}. It is damaged or mixes "
        "encodings. Name its encoding with --encoding, or save it again as UTF-8."
    )


def _codec(name: str) -> str | None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    found = codecs.lookup(name).name
    return "utf-8-sig" if found == "utf-8" else found
