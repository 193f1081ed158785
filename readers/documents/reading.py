"""A file or a download turned into the prose that it holds."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ...schemas.check import MAX_DOCUMENT_CHARACTERS
from ...schemas.errors import InputError
from ..archives import opened
from ..conversations.chats import telegram_page
from ..conversations.reading import as_transcript
from ..conversations.transcripts import write_transcript
from ..text.decoding import decode
from .blocks import parse
from .document import Document
from .markdown import markdown_document
from .pages import declared_encoding, html_article
from .pdf import pdf_document
from .word import docx_document

__all__ = ["Document", "read_bytes", "read_file", "read_stream"]

MAX_UNPACKED_BYTES = 100_000_000
MAX_BYTES = 20_000_000

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|article)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# Colour codes and padding, as text saved from a terminal or an old export has them.
_DEBRIS = re.compile(r"\x1b\[[\d;]*m|\x00")
_ZIPPED_CHAT = re.compile(r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt")
_EMBEDDED = re.compile(r"base64,[\w+/=]+")
_HTML_NAMES = (".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml")
_MARKDOWN_NAMES = (".md", ".markdown", ".mdx", "text/markdown")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"{\\rtf": "an RTF file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a compressed file",
}


def read_file(
    path: str | Path, *, limit: int = MAX_DOCUMENT_CHARACTERS, encoding: str | None = None
) -> Document:
    """The document or the conversation in a file, of at most `limit` characters."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(
            f"There is no file {str(path)!r}. Check the path, start a URL with https://, or give "
            "a text on standard input."
        ) from None
    except OSError as error:
        raise InputError(f"{str(path)[:200]!r} can't be read: {error.strerror}.") from None
    return read_bytes(data, Path(path).name, limit=limit, encoding=encoding)


def read_stream(file: BinaryIO, name: str, encoding: str | None = None) -> Document:
    """The document in an open file, of which no more is read than the limit."""
    return read_bytes(file.read(MAX_BYTES + 1), name, encoding=encoding)


def read_bytes(
    data: bytes,
    name: str,
    *,
    media_type: str = "",
    charset: str | None = None,
    encoding: str | None = None,
    limit: int = MAX_DOCUMENT_CHARACTERS,
) -> Document:
    """The document in `data`. Its first bytes tell its format, and failing that its name."""
    if len(data) > MAX_BYTES:
        raise too_large(name)
    kind = media_type or Path(name).suffix.lower()
    document = _binary(data, name, limit) or _textual(data, name, kind, encoding, charset, limit)
    # Half of a surrogate pair, as some PDFs hold, can't be written anywhere.
    text = re.sub("[\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", document.text)).strip()
    if not text:
        raise InputError(f"{name} holds no text to check.")
    if len(text) > limit:
        raise _too_long(name, limit)
    return replace(document, text=text)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is larger than {MAX_BYTES // 10**6} MB, which is the limit. "
        "Save its text alone and check that."
    )


def _too_long(name: str, limit: int) -> InputError:
    return InputError(
        f"{name} holds more than {limit:,} characters of text, which is "
        "the limit. Split it and check the parts."
    )


def _binary(data: bytes, name: str, limit: int) -> Document | None:
    if data[:1024].lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(b"%PDF-"):
        return pdf_document(data, name, limit)
    if data.startswith(b"PK\x03\x04"):
        damaged = (
            f"{name} is damaged, or an archive that isn't a Word document or a WhatsApp export. "
            "Save it as .docx or as text."
        )
        with opened(io.BytesIO(data), name, MAX_UNPACKED_BYTES, damaged) as archive:
            if chat := next(filter(_ZIPPED_CHAT.fullmatch, archive.namelist()), None):
                return _textual(archive.read(chat), name, ".txt", None, None, limit)
            return docx_document(archive, name)
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is {what}. Give text, Markdown, HTML, PDF or docx.")
    return None


def _textual(
    data: bytes, name: str, kind: str, encoding: str | None, charset: str | None, limit: int
) -> Document:
    # Without its zeros, the start of a page reads the same in every encoding.
    start = data[:4096].replace(b"\0", b"").decode("ascii", "ignore")
    is_page = kind in _HTML_NAMES or bool(_HTML_START.match(start))
    declared = charset or (declared_encoding(data) if is_page else None)
    source, guessed = decode(data, name, encoding, declared)
    source = re.sub(r"\r\n?", "\n", _DEBRIS.sub("", source))
    if is_page:
        page = parse(source, name)
        chat = write_transcript(telegram_page(page))[0]
        document = Document(chat, name) if chat else html_article(page, name)
    elif kind in _MARKDOWN_NAMES:
        if len(_EMBEDDED.sub("", source)) > 5 * limit:
            raise _too_long(name, limit)
        document = markdown_document(source, name)
    else:
        text, times = as_transcript(source) or (source, ())
        document = Document(text, name, cue_times=tuple(times))
    return replace(document, warnings=guessed + document.warnings)
