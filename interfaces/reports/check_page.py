"""A checked document as one self-contained HTML page."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from ...readers.conversations.transcripts import turns
from ...readers.documents.reading import Document
from ...readers.documents.web import is_url
from ...schemas.check import RHETORIC_ONLY, CheckResult
from .check_layout import caveats, excerpt, lay_out, marks_of, summarize

_LONGEST_HEADLINE = 120


def template(name: str) -> Template:
    """A template of the reports, in which every value is escaped."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def title_of(document: Document) -> str:
    return document.title or _headline(document.text) or document.source


def check_page(result: CheckResult, document: Document) -> str:
    """The page. It loads nothing and runs no script, so it can be passed on as one file."""
    return template("check.html.jinja").render(
        result=result,
        title=title_of(document),
        source=document.source,
        headlines=summarize(result),
        rhetoric_only=RHETORIC_ONLY,
        warnings=caveats(result),
        paragraphs=lay_out(result.text, marks_of(result), result.unchecked),
        excerpt=excerpt,
        is_url=is_url,
    )


def _headline(text: str) -> str | None:
    first, gap, _ = text.partition("\n\n")
    is_one = gap and len(first) <= _LONGEST_HEADLINE and "\n" not in first and first[-1] != "."
    is_one = is_one and not turns(text)
    return first if is_one else None
