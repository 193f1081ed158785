"""A file or a download turned into the prose that it holds."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from ...schemas.check import MAX_DOCUMENT_CHARACTERS
from ...schemas.errors import InputError
from ..text.decoding import decode
from .markup import decode_html, html_article, markdown_about, markdown_prose
from .pdf import pdf_text
from .word import docx_text

MAX_BYTES = 20_000_000

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|article)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# Colour codes and padding, as text saved from a terminal or an old export has them.
_DEBRIS = re.compile(r"\x1b\[[\d;]*m|\x00")
_HTML_NAMES = (".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml")
_MARKDOWN_NAMES = (".md", ".markdown", ".mdx", "text/markdown")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"{\\rtf": "an RTF file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a compressed file",
}


@dataclass(frozen=True)
class Document:
    """The text to analyse, where it came from, and what a reader should know was left out."""

    text: str
    source: str
    title: str | None = None
    warnings: tuple[str, ...] = ()
    # When it says that it was published, as YYYY-MM-DD.
    date: str | None = None


def read_file(path: str | Path, *, limit: int = MAX_DOCUMENT_CHARACTERS) -> Document:
    """The document in a text, Markdown, HTML, PDF or docx file, of at most `limit` characters."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return read_bytes(file.read(MAX_BYTES + 1), Path(path).name, limit=limit)
    except FileNotFoundError:
        raise InputError(
            f"There is no file {str(path)!r}. Check the path, start a URL with https://, or give "
            "a text on standard input."
        ) from None
    except OSError as error:
        raise InputError(f"{str(path)[:200]!r} can't be read: {error.strerror}.") from None


def read_stream(file: BinaryIO, name: str) -> Document:
    """The document in an open file, of which no more is read than the limit."""
    return read_bytes(file.read(MAX_BYTES + 1), name)


def read_bytes(
    data: bytes,
    name: str,
    *,
    media_type: str = "",
    charset: str | None = None,
    limit: int = MAX_DOCUMENT_CHARACTERS,
) -> Document:
    """The document in `data`. Its first bytes tell its format, and failing that its name."""
    if len(data) > MAX_BYTES:
        raise too_large(name)
    document = _parse(data, name, media_type or Path(name).suffix.lower(), charset)
    text = re.sub(r"\r\n?", "\n", document.text).strip()
    if not text:
        raise InputError(f"{name} holds no text to check.")
    if len(text) > limit:
        raise InputError(
            f"{name} holds more than {limit:,} characters of text, which is "
            "the limit. Split it and check the parts."
        )
    return replace(document, text=text)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is larger than {MAX_BYTES // 10**6} MB, which is the limit. "
        "Save its text alone and check that."
    )


def _parse(data: bytes, name: str, kind: str, charset: str | None) -> Document:
    if data[:1024].lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(b"%PDF-"):
        text, warnings = pdf_text(data, name)
        return Document(text, name, warnings=warnings)
    if data.startswith(b"PK\x03\x04"):
        text, warnings = docx_text(data, name)
        return Document(text, name, warnings=warnings)
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is {what}. Give text, Markdown, HTML, PDF or docx.")
    # Without its zeros, the start of a page reads the same in every encoding.
    start = data[:4096].replace(b"\0", b"").decode("ascii", "ignore")
    if kind in _HTML_NAMES or _HTML_START.match(start):
        text, title, date = html_article(decode_html(data, name, charset), name)
        return Document(text, name, title, date=date)
    text = _DEBRIS.sub("", decode(data, name))
    if kind not in _MARKDOWN_NAMES:
        return Document(text, name)
    text = re.sub(r"\r\n?", "\n", text)
    title, date = markdown_about(text)
    return Document(markdown_prose(text), name, title, date=date)
