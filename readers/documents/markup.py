"""The prose of HTML pages and Markdown files, without menus, code or formatting."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...schemas.errors import InputError
from ..text.decoding import decode

_META_CHARSET = re.compile(rb"<meta[^>]{0,200}?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n\w[\w-]* ?[:=].*?\n\1[ \t]*\r?\n", re.DOTALL)
_SHORT_ARTICLE = 250
_FURNITURE = "//nav | //*[@role='navigation'] | //body/footer | //pre | //noscript"
# The element names of HTML, and of the tree that trafilatura makes of it.
_QUOTES = {"blockquote", "quote"}
_BLOCKS = {
    *_QUOTES,
    *("p", "div", "li", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "summary"),
    *("head", "item", "row", "list", "table", "ul", "ol"),
}
_GAPS = {"br": "\n", "lb": "\n", "td": " ", "th": " ", "cell": " "}
_NOT_PROSE = {"pre", "script", "style", "del", "s"}


def decode_html(data: bytes, name: str, charset: str | None) -> str:
    """A page's source. A declared encoding counts only where the bytes aren't Unicode."""
    meta = _META_CHARSET.search(data[:4096])
    declared = charset or (meta.group(1).decode() if meta else None)
    if declared and b"\0" not in data[:4096]:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        with suppress(LookupError, UnicodeError):
            encoding = codecs.lookup(declared).name
            # As in browsers, Latin-1 stands for its Windows superset.
            if not encoding.startswith("utf"):
                return data.decode("cp1252" if encoding in ("iso8859-1", "ascii") else encoding)
    return decode(data, name)


def html_article(source: str, name: str) -> tuple[str, str | None, str | None]:
    """The text, the title and the date of the article on a page."""
    # Importing trafilatura makes urllib3 warn of a proxy library that nothing here uses.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    from trafilatura import bare_extraction, extract_metadata, load_html

    if not re.search(r"<html[\s>]", source, re.IGNORECASE):
        source = f"<html>{source}</html>"
    article: Any = bare_extraction(source, include_comments=False, prune_xpath=_FURNITURE)
    found = _paragraphs(article.body) if article else []
    page: Any = load_html(source)
    if page is not None:
        found = _as_on_the_page(found, page)
    if not found:
        raise InputError(
            f"{name} holds no article that could be found. If the page needs JavaScript or a "
            "login, copy its text into a file and check that."
        )
    about = extract_metadata(source, extensive=False)
    return "\n\n".join(found), about.title, about.date


def _as_on_the_page(found: list[str], page: Any) -> list[str]:
    """Put back what trafilatura loses: the headline, repeats, and a short text's paragraphs."""
    headlines = [line for element in page.xpath("//h1") for line in _paragraphs(element)]
    for element in page.xpath(f"{_FURNITURE} | /html/head | //aside | //footer"):
        element.drop_tree()
    shown = _paragraphs(next(iter(page.xpath("//main") or page.xpath("//article")), page))
    if sum(map(len, found)) < _SHORT_ARTICLE and 0 < sum(map(len, shown)) < 2 * _SHORT_ARTICLE:
        found = shown
    elif (kept := set(found)) <= set(shown):
        found = [paragraph for paragraph in shown if paragraph in kept]
    missing = len(headlines) == 1 and found and not any(headlines[0] in line for line in found[:3])
    return headlines + found if missing else found


def markdown_prose(source: str) -> str:
    """What a reader of the rendered Markdown would read, less code blocks and front matter."""
    from lxml.html import fragment_fromstring
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    html = parser.render(_FRONT_MATTER.sub("", source))
    html = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", html)
    return "\n\n".join(_paragraphs(fragment_fromstring(f"<div>{html}</div>", create_parent=True)))


def markdown_about(source: str) -> tuple[str | None, str | None]:
    """The title and the date in the front matter. A heading that opens the text is a title too."""
    front = found[0] if (found := _FRONT_MATTER.match(source)) else ""
    title = re.search(r"^title ?[:=][ \t]*(\S.*)", front, re.MULTILINE)
    title = title or re.match(r"\s*# +(\S.*)", source[len(front) :])
    date = re.search(r"^date ?[:=][ \t\"']*(\d{4}-\d\d-\d\d)", front, re.MULTILINE)
    return title[1].strip("\"'*# \t\r") if title else None, date[1] if date else None


def _paragraphs(root: Any) -> list[str]:
    """The paragraphs under `root`. Those that quote somebody start with `>`."""
    paragraphs: list[str] = []
    for block in "".join(_pieces(root, "")).split("\0"):
        mark, words = ("> ", block[1:]) if block.startswith("\1") else ("", block)
        lines = [" ".join(line.split()) for line in words.split("\n")]
        if paragraph := "\n".join(lines).strip():
            paragraphs.append(mark + paragraph)
    return paragraphs


def _pieces(element: Any, outer: str) -> Iterator[str]:
    """The text under `element`, with a zero at each block's edge and a one where it is quoted."""
    tag = element.tag
    if not isinstance(tag, str) or tag in _NOT_PROSE:
        return
    inner = "\1" if tag in _QUOTES else outer
    yield f"\0{inner}" if tag in _BLOCKS else _GAPS.get(tag, "")
    yield (element.text or "").replace("\n", " ")
    for child in element:
        yield from _pieces(child, inner)
        yield (child.tail or "").replace("\n", " ")
    if tag in _BLOCKS:
        yield f"\0{outer}"
