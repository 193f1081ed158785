"""The text of a Word file, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from ..archives import xml_part
from .document import Document
from .omissions import is_prose, left_out

# Elements go by their local names, since strict OOXML has a namespace of its own.
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SKIPPED = {"del", "moveFrom", "pPr", "Fallback"}
_MARGINS = re.compile(r"word/(?:footnotes|endnotes|comments|header\d*|footer\d*)\.xml")


def docx_document(archive: ZipFile, name: str) -> Document:
    """The paragraphs of the body, tables and text boxes. Other prose is named in a warning."""
    links = xml_part(archive, "_rels/.rels", name)
    main = next(x.get("Target") for x in links if x.get("Type", "").endswith("/officeDocument"))
    body = xml_part(archive, main.lstrip("/"), name).find("{*}body")
    parts = archive.namelist()
    styles = xml_part(archive, "word/styles.xml", name) if "word/styles.xml" in parts else ()
    reader = _Reader({_value(style, "styleId"): style for style in styles})
    text = "\n\n".join(reader.paragraphs(body))
    warnings = left_out(name, "hidden text", "".join(reader.hidden).split("\0"))
    margins = (
        paragraph
        for part in filter(_MARGINS.fullmatch, parts)
        for paragraph in reader.paragraphs(xml_part(archive, part, name))
        if is_prose(paragraph) or "notes" in part
    )
    warnings += left_out(name, "notes, comments, headers and footers", margins)
    if body.find(".//{*}altChunk") is not None:
        warnings.append(f"A file embedded in {name} went unchecked. Save it again in Word.")
    return Document(text, name, warnings=tuple(warnings))


class _Reader:
    def __init__(self, styles: dict[str | None, Any]) -> None:
        self._styles = styles
        self.hidden: list[str] = []

    def paragraphs(self, root: Any) -> list[str]:
        found = (each.strip() for each in "".join(self._pieces(root, False)).split("\0"))
        return [each for each in found if each.strip("> ")]

    def _pieces(self, element: Any, hidden: bool) -> Iterator[str]:
        for child in element.iterchildren("*"):
            tag = child.tag.rpartition("}")[2]
            if tag == "p":
                style = _value(child.find("{*}pPr/{*}pStyle"))
                yield "\0> " if self._quotes(style) else "\0"
                yield from self._pieces(child, self._hides(self._styles.get(style), False))
                yield "\0"
                self.hidden.append("\0")
            elif tag == "r":
                style = self._styles.get(_value(child.find("{*}rPr/{*}rStyle")))
                if self._hides(child, self._hides(style, hidden)):
                    self.hidden.extend(self._pieces(child, False))
                else:
                    yield from self._pieces(child, False)
            elif tag == "t":
                yield child.text or ""
            elif tag not in _SKIPPED:
                yield _SIGNS.get(tag, "")
                yield from self._pieces(child, hidden)

    def _quotes(self, id: str | None) -> bool:
        """A style's id is in the author's language, and its name is in English."""
        style = self._styles.get(id)
        name = None if style is None else _value(style.find("{*}name"))
        return bool(id and re.search("quot|block text", f"{id} {name}", re.IGNORECASE))

    def _hides(self, element: Any, otherwise: bool) -> bool:
        mark = None if element is None else element.find("{*}rPr/{*}vanish")
        return otherwise if mark is None else _value(mark) not in ("0", "false", "off")


def _value(element: Any, name: str = "val") -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.endswith("}" + name)), None)
