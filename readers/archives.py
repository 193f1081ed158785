"""Zipped formats, opened within limits on what they swell to."""

import zipfile
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, BinaryIO

from ..schemas.errors import InputError

MOST_ELEMENTS = 2_000_000


@contextmanager
def opened(file: BinaryIO, name: str, limit: int, damaged: str) -> Generator[zipfile.ZipFile]:
    """The archive, if it unpacks to at most `limit` bytes. `damaged` is the message for a fault."""
    try:
        with zipfile.ZipFile(file) as archive:
            # zipfile never unpacks more than an entry's stated size.
            if sum(entry.file_size for entry in archive.infolist()) > limit:
                raise InputError(
                    f"{name} unpacks to more than {limit // 10**6} MB, which is the limit."
                )
            yield archive
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and lxml each raise their own.
        raise InputError(damaged) from error


def xml_part(archive: zipfile.ZipFile, part: str, name: str) -> Any:
    """The tree of one entry."""
    import lxml.etree as etree

    data = archive.read(part)
    if data.count(b"<") - data.count(b"</") > MOST_ELEMENTS:
        raise InputError(
            f"{name} holds more than {MOST_ELEMENTS:,} elements, which is the limit. Split it."
        )
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))
