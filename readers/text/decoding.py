"""Bytes turned into text, whichever encoding they were saved in."""

import codecs
import io
import re
from typing import BinaryIO

from ...schemas.errors import InputError

_CHUNK = 1 << 18
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
# Sequences that UTF-8 text is full of, and that one-byte Western text all but never holds.
_UTF8_SIGNS = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}"
)
# What Western text looks like when it is read in the wrong Western encoding.
_MISREAD = re.compile(r"[a-z][À-ÖØ-ÞŒŠŽŸ]|[A-Za-z][‡ˆ‰‹›†ƒ˜¤¦§¨¸÷\ufffd]|[ÒÔ][A-Za-z]")


def decode(data: bytes, name: str) -> str:
    """The text in `data`, without a byte order mark and with its line ends as they are.

    Raises `InputError`, which speaks of `name`, for bytes that are damaged or aren't text.
    """
    return data.decode(find_encoding(io.BytesIO(data), name))


def find_encoding(file: BinaryIO, name: str) -> str:
    """An encoding that decodes the whole of `file`, which is read in pieces."""
    file.seek(0)
    head = file.read(_CHUNK)
    marked = next((encoding for mark, encoding in _MARKS if head.startswith(mark)), None)
    declared = marked or _bare_utf16(head)
    if not declared and len(_CONTROL.findall(head)) > max(2, len(head) // 100):
        raise InputError(f"{name} isn't a text file. Save or export it as UTF-8 text.")
    line = _undecodable_line(file, declared or "utf-8")
    if line is None:
        return declared or "utf-8"
    legacy = None if declared else _legacy_encoding(_accented_lines(file))
    if legacy and _undecodable_line(file, legacy) is None:
        return legacy
    raise InputError(
        f"{name} is damaged, mixes encodings or is in one that can't be told: line {line} isn't "
        f"valid {(declared or 'utf-8').removesuffix('-sig').upper()}. Save it again as UTF-8."
    )


def _bare_utf16(head: bytes) -> str | None:
    """UTF-16 without a mark, which shows as a zero in every other byte."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) // 16) or min(even, odd) * 10 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _undecodable_line(file: BinaryIO, encoding: str) -> int | None:
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        while chunk := file.read(_CHUNK):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    return None


def _accented_lines(file: BinaryIO) -> bytes:
    """A sample of the lines that tell encodings apart, however late in the file they come."""
    file.seek(0)
    sample = bytearray()
    while len(sample) < _CHUNK and (line := file.readline(_CHUNK)):
        if not line.isascii():
            sample += line
    return bytes(sample)


def _legacy_encoding(sample: bytes) -> str | None:
    high = sum(map(len, re.findall(rb"[\x80-\xff]+", sample)))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample)))
    if in_runs * 3 > high:
        from charset_normalizer import from_bytes

        # Whole words of high bytes: another script, or UTF-8 with damage.
        if sample.decode("utf-8", "replace").count("\ufffd") * 20 < high:
            return None
        best = from_bytes(sample).best()
        return best.encoding if best and (best.coherence or best.multi_byte_usage) else None
    if _UTF8_SIGNS.search(sample):
        return None
    # Statistical detectors often mistake short Western text, so the two usual ones are compared.
    return min(
        ("cp1252", "mac_roman"),
        key=lambda encoding: len(_MISREAD.findall(sample.decode(encoding, "replace"))),
    )
