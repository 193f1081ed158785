"""The text of a PDF: its body, and after that its footnotes."""

import io
import logging
import re
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

from ...schemas.errors import InputError
from .document import Document
from .omissions import is_prose, left_out
from .pdf_lines import SENTENCE_END, paragraphs

MAX_PAGES = 300

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NOTE_MARK = re.compile(r"[\d*†‡¹²³⁴-⁹]")
# A scan with fewer words than this has only a stamp, and no layer of recognised text.
_STAMP_WORDS = 40


class _Page(NamedTuple):
    lines: list[str]
    # The type size of each line, by its words.
    sizes: dict[str, float]
    scanned: bool


def pdf_document(data: bytes, name: str, limit: int) -> Document:
    """The text, and a warning that names the pages that have none."""
    pages = _pages(data, name, limit)
    unread = [number for number, page in enumerate(pages, 1) if page.scanned]
    inner, margins = _without_margins([page.lines for page in pages])
    body: list[str] = []
    notes: list[str] = []
    for page, lines in zip(pages, inner, strict=True):
        if page.scanned and not is_prose(" ".join(lines)):
            continue
        cut = _notes_start(lines, page.sizes)
        body += lines[:cut]
        notes += lines[cut:]
    if not body:
        raise InputError(
            f"{name} has no text in it: it looks like a scanned PDF. Run it through OCR "
            "(OCRmyPDF, for one) and check the result."
        )
    warnings = left_out(name, "headers and footers", (x for x in margins if len(x.split()) > 5))
    if numbers := ", ".join(map(str, unread)):
        warnings += [f"These pages of {name} are blank or scanned, and went unchecked: {numbers}."]
    return Document(f"{paragraphs(body)}\n\n{paragraphs(notes)}", name, warnings=tuple(warnings))


def _pages(data: bytes, name: str, limit: int) -> list[_Page]:
    from pypdf import PdfReader

    # pypdf logs every oddity that it works around, and without a handler those reach stderr.
    if not (logger := logging.getLogger("pypdf")).handlers:
        logger.addHandler(logging.NullHandler())
    pages: list[_Page] = []
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError(f"{name} is locked with a password. Save a copy without one.")
        if len(reader.pages) > MAX_PAGES:
            raise InputError(f"{name} has more than {MAX_PAGES} pages, which is the limit.")
        size = 0
        for page in reader.pages:
            pages.append(_read(page))
            if (size := size + sum(map(len, pages[-1].lines))) > 2 * limit:
                raise InputError(
                    f"{name} holds far more than the limit of {limit:,} characters of text. "
                    "Split it and check the parts."
                )
    except InputError:
        raise
    except Exception as error:  # A damaged file makes pypdf raise errors of any type.
        raise InputError(f"{name} is a damaged PDF ({error}). Export it again.") from error
    return pages


def _read(page: Any) -> _Page:
    pieces: list[tuple[str, float]] = []
    pictured = 0.0

    def on_text(text: str, outer: Any, inner: Any, _font: Any, size: float) -> None:
        pieces.append((text, abs(size * outer[3] * inner[3])))

    def on_operator(operator: bytes, _operands: Any, matrix: Any, _inner: Any) -> None:
        nonlocal pictured
        if operator in (b"Do", b"INLINE IMAGE"):
            pictured += abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])

    text = page.extract_text(visitor_text=on_text, visitor_operand_before=on_operator)
    sizes: dict[str, float] = {}
    line, largest = "", 0.0
    for piece, size in [*pieces, ("\n", 0.0)]:
        for part in piece.splitlines(keepends=True):
            line, largest = line + part, max(largest, size if part.strip() else 0)
            if part.endswith("\n"):
                sizes[_tidy(line)], line, largest = largest, "", 0.0
    picture = pictured > 0.4 * float(page.mediabox.width * page.mediabox.height)
    scanned = not re.search(r"[^\W\d]", text) or (picture and len(text.split()) < _STAMP_WORDS)
    return _Page(list(filter(None, map(_tidy, text.splitlines()))), sizes, scanned)


def _tidy(line: str) -> str:
    return " ".join(_LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), line).split())


def _notes_start(lines: list[str], sizes: dict[str, float]) -> int:
    """Footnotes close a page in smaller type, and open with a mark."""
    start = len(lines)
    usual = sorted(sizes.get(line, 0) for line in lines)[len(lines) * 3 // 4] if lines else 0
    for at in range(len(lines) - 1, 0, -1):
        if not 0 < sizes.get(lines[at], 0) < 0.92 * usual:
            break
        start = at if _NOTE_MARK.match(lines[at]) else start
    return start


def _without_margins(pages: list[list[str]]) -> tuple[list[list[str]], list[str]]:
    """The pages less their numbers and the headers and footers that most repeat, and those."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(s for page in pages for s in {shape(line) for line in page[:2] + page[-2:]})

    def in_margin(page: list[str], at: int) -> bool:
        line = page[at]
        repeated = edges[shape(line)] > max(1, len(pages) / 2) and not SENTENCE_END.search(line)
        return not 2 <= at < len(page) - 2 and (repeated or line.isdigit())

    return (
        [[line for at, line in enumerate(page) if not in_margin(page, at)] for page in pages],
        [line for page in pages for at, line in enumerate(page) if in_margin(page, at)],
    )
