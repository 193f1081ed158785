"""The text of a Word file, as it reads with every tracked change accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from ...schemas.errors import InputError

MAX_UNPACKED_BYTES = 100_000_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SKIPPED = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK}


def docx_text(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    """The paragraphs of the body, tables and text boxes, and a warning if there are notes."""
    from docx import Document

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise InputError(f"{name} unpacks to more than {limit} MB, which is the limit.")
        body: Any = Document(io.BytesIO(data)).element
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each raise their own.
        raise InputError(
            f"{name} is damaged, or an archive that isn't a Word document. Save it as .docx or "
            "as text."
        ) from error
    paragraphs = [paragraph.strip() for paragraph in "".join(_pieces(body)).split("\0")]
    has_notes = bool(body.xpath(".//w:footnoteReference | .//w:endnoteReference"))
    warnings = (f"The footnotes and endnotes of {name} went unchecked.",) if has_notes else ()
    return "\n\n".join(p for p in paragraphs if p.strip("> ")), warnings


def _pieces(element: Any) -> Iterator[str]:
    # python-docx's own `text` leaves out tracked insertions, content controls and text boxes.
    for child in element:
        if child.tag == f"{_W}p":
            yield "\0> " if "Quote" in (child.style or "") else "\0"
            yield from _pieces(child)
            yield "\0"
        elif child.tag == f"{_W}t":
            yield child.text or ""
        elif child.tag not in _SKIPPED:
            yield _SIGNS.get(child.tag, "")
            yield from _pieces(child)
