"""An HTML tree as the paragraphs that a browser would show."""

import re
from typing import Any, NamedTuple

from ...schemas.errors import InputError
from .omissions import is_prose, left_out

MOST_TAGS = 300_000
DEEPEST = 800

# The element names of HTML, and of the tree that trafilatura makes of it.
_QUOTES = {"blockquote", "quote"}
_BLOCKS = {
    *_QUOTES,
    *("p", "div", "li", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "summary"),
    *("head", "item", "row", "list", "table", "ul", "ol", "pre", "section", "article", "main"),
    *("header", "footer", "aside", "nav", "figure", "figcaption", "caption", "details", "form"),
    *("address", "center", "fieldset", "button", "option", "body"),
}
_GAPS = {"br": "\n", "lb": "\n", "td": " ", "th": " ", "cell": " "}
_STYLE = "translate(@style, 'DISPLAYNOEVBTH ', 'displaynoevbth')"
_HIDDEN = (
    "//del | //s | //strike | //template | //noscript | //body//*[@hidden or "
    f"contains({_STYLE}, 'display:none') or contains({_STYLE}, 'visibility:hidden')]"
)


class Block(NamedTuple):
    """A paragraph, and the element that holds it. One that quotes somebody starts with `>`."""

    text: str
    element: Any


def parse(source: str, name: str) -> Any:
    """The tree of a page or a fragment."""
    import lxml.etree as etree
    from lxml import html

    if source.count("<") - source.count("</") > MOST_TAGS:
        raise InputError(f"{name} has more than {MOST_TAGS:,} tags, which is the limit. Split it.")
    # A browser shows what follows the end of the body, and lxml doesn't.
    source = re.sub(
        r"(?i)</(?:body|html)\s*>|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", source
    )
    parser = html.HTMLParser(huge_tree=True, encoding="utf-8")
    page = etree.fromstring(f"{source}<p></p>".encode(errors="replace"), parser)
    if page is None:
        return html.Element("html")
    depth = 0
    for event, _ in etree.iterwalk(page, events=("start", "end")):
        if (depth := depth + (1 if event == "start" else -1)) > DEEPEST:
            raise InputError(f"{name} nests more than {DEEPEST} tags deep, which is the limit.")
    return page


def drop_unread(page: Any, name: str) -> list[str]:
    """Takes hidden text and code out of `page`, and returns the warnings that say so."""
    hidden = _taken(page.xpath(_HIDDEN))
    code = _taken([each for each in page.iter("pre") if _is_code(each)])
    return [
        *left_out(name, "hidden or struck-out text", filter(is_prose, hidden)),
        *left_out(name, "code", code),
    ]


def blocks(root: Any) -> list[Block]:
    """The paragraphs under `root`."""
    import lxml.etree as etree

    found: list[Block] = []
    pieces: list[str] = []
    holders, quoted, preformatted = [root], 0, 0

    def close() -> None:
        for part in re.split(r"\0", "".join(pieces)):
            lines = (" ".join(line.split()) for line in part.split("\n"))
            if text := "\n".join(lines).strip():
                found.append(Block("> " * bool(quoted) + text, holders[-1]))
        pieces.clear()

    def add(text: str | None) -> None:
        broken = re.sub(r"\n\s*\n", "\0", text or "") if preformatted else text or ""
        pieces.append(broken.replace("\n", " "))

    for event, element in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
        tag, step = element.tag, 1 if event == "start" else -1
        if tag in _BLOCKS:
            close()
            holders.append(element) if event == "start" else holders.pop()
            quoted += step * (tag in _QUOTES)
            preformatted += step * (tag == "pre")
        if event == "start":
            pieces.append(_GAPS.get(tag, ""))
            add(None if tag in ("script", "style", "title") else element.text)
        elif element is not root:
            add(element.tail)
    close()
    return found


def _is_code(pre: Any) -> bool:
    text = pre.text_content()
    signs = len(re.findall(r"[{}<>=_/\\|$#\[\]]|\w\(", text.replace("\n>", "\n")))
    names_language = pre.xpath("descendant-or-self::*[contains(@class, 'language-')]")
    return bool(names_language) or not is_prose(text) or signs > len(text) / 50


def _taken(elements: list[Any]) -> list[str]:
    # Innermost first, so that no text is told of twice.
    texts: list[str] = []
    for element in reversed(elements):
        texts.append(" ".join(block.text for block in blocks(element)))
        element.drop_tree()
    return texts[::-1]
