"""What a reader of rendered Markdown would read."""

import re
from html import escape
from typing import Any

from .blocks import blocks, drop_unread, parse
from .document import Document
from .omissions import is_prose, left_out

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n\w[\w-]* ?[:=].*?\n\1[ \t]*\n", re.DOTALL)
_FORMATTING = re.compile(
    r"<!--|</?(?:a|abbr|b|br|cite|code|del|em|font|i|img|ins|kbd|mark|q|s|small|span|strong|sub"
    r"|sup|u|p|div|li|ul|ol|td|tr|details|summary|blockquote)(?![\w-])",
    re.IGNORECASE,
)
# Left open, one of these takes the rest of the document for its own content.
_SWALLOWING = ("script", "style", "title", "textarea", "pre", "iframe", "xmp", "plaintext")


def markdown_document(source: str, name: str) -> Document:
    """The prose, with the title and date of its front matter. A tag that it names stays a word."""
    from markdown_it import MarkdownIt

    front = found[0] if (found := _FRONT_MATTER.match(source)) else ""
    body = source[len(front) :]
    parser = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
    unclosed = [f"{tag}\\b" for tag in _SWALLOWING if f"</{tag}" not in body.lower()]
    stray = f"(?i:<(?={'|'.join([*unclosed, *['!--'] * ('-->' not in body), '(?!)'])}))"

    def inline(_self: Any, tokens: Any, at: int, *_: Any) -> str:
        return tag if _FORMATTING.match(tag := tokens[at].content) else escape(tag)

    def block(_self: Any, tokens: Any, at: int, *_: Any) -> str:
        return re.sub(stray, "&lt;", tokens[at].content)

    parser.add_render_rule("html_inline", inline)
    parser.add_render_rule("html_block", block)
    page = parse("<body>" + parser.render(re.sub(f"(?m)^ {{0,3}}{stray}", "&lt;", body)), name)
    unseen = [*front.splitlines(), *(c.text for c in page.xpath("//comment()"))]
    unseen += page.xpath("//img/@alt | //a/@title")
    warnings = left_out(name, "front matter, comments and captions", filter(is_prose, unseen))
    warnings += drop_unread(page, name)
    title = re.search(r"^title ?[:=][ \t]*(\S.*)", front, re.MULTILINE)
    title = title or re.match(r"\s*# +(\S.*)", body)
    date = re.search(r"^date ?[:=][ \t\"']*(\d{4}-\d\d-\d\d)", front, re.MULTILINE)
    return Document(
        "\n\n".join(each.text for each in blocks(page)),
        name,
        title[1].strip("\"'*# \t") if title else None,
        tuple(warnings),
        date[1] if date else None,
    )
