"""The text of a PDF, with its lines joined into paragraphs again."""

import io
import logging
import re
import unicodedata
from collections import Counter
from itertools import pairwise

from ...schemas.check import MAX_DOCUMENT_CHARACTERS
from ...schemas.errors import InputError

MAX_PAGES = 300

_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]]*$")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def pdf_text(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    """The text, and a warning that names the pages that have none."""
    pages = _pages(data, name)
    # A scan often carries a stamp or a page number as real text.
    empty = [n for n, page in enumerate(pages, 1) if not re.search(r"[^\W\d]", "".join(page))]
    text = _paragraphs([line for page in _without_margins(pages) for line in page])
    if len(empty) == len(pages) or not text:
        raise InputError(
            f"{name} has no text in it: it looks like a scanned PDF. Run it through OCR "
            "(OCRmyPDF, for one) and check the result."
        )
    numbers = ", ".join(map(str, empty))
    warning = f"These pages of {name} are blank or scanned, and went unchecked: {numbers}."
    return text, (warning,) if empty else ()


def _pages(data: bytes, name: str) -> list[list[str]]:
    from pypdf import PdfReader

    # pypdf logs every oddity that it works around, and without a handler those reach stderr.
    if not (logger := logging.getLogger("pypdf")).handlers:
        logger.addHandler(logging.NullHandler())
    pages: list[list[str]] = []
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError(f"{name} is locked with a password. Save a copy without one.")
        if len(reader.pages) > MAX_PAGES:
            raise InputError(f"{name} has more than {MAX_PAGES} pages, which is the limit.")
        size = 0
        for page in reader.pages:
            text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), page.extract_text())
            pages.append([" ".join(line.split()) for line in text.splitlines() if line.strip()])
            size += sum(map(len, pages[-1]))
            if size > 2 * MAX_DOCUMENT_CHARACTERS:
                raise InputError(
                    f"{name} holds far more than the limit of {MAX_DOCUMENT_CHARACTERS:,} "
                    "characters of text. Split it and check the parts."
                )
    except InputError:
        raise
    except Exception as error:  # A damaged file makes pypdf raise errors of any type.
        raise InputError(f"{name} is a damaged PDF ({error}). Export it again.") from error
    return pages


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """The pages less their numbers, and the headers and footers that most of them repeat."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(s for page in pages for s in {shape(line) for line in page[:2] + page[-2:]})

    def in_margin(line: str) -> bool:
        repeated = edges[shape(line)] > max(1, len(pages) / 2) and not _SENTENCE_END.search(line)
        return repeated or line.isdigit()

    return [
        [line for i, line in enumerate(page) if 2 <= i < len(page) - 2 or not in_margin(line)]
        for page in pages
    ]


def _paragraphs(lines: list[str]) -> str:
    """A PDF marks no paragraphs. One ends where the next word would have fitted on its line."""
    if not lines:
        return ""
    width = sorted(map(len, lines))[len(lines) * 3 // 4]
    words = set(re.findall(r"\w+", " ".join(lines).lower()))
    pieces: list[str] = []
    for line, following in pairwise(lines):
        first = following.split()[0]
        room = 0.92 if _SENTENCE_END.search(line) else 0.7
        if broken := re.search(r"(\w+)[-\xad]$", line[-40:]):
            # Keep the hyphen of "well-known", unless the text has the word without one.
            whole = (broken[1] + re.split(r"\W", first)[0]).lower()
            pieces.append(line[:-1] if whole in words or line.endswith("\xad") else line)
        elif len(line) + len(first) < room * width and not first[0].islower():
            pieces.append(f"{line}\n\n")
        else:
            pieces.append(f"{line} ")
    return "".join(pieces) + lines[-1]
