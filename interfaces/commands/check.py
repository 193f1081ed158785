"""`rhetograph check`: whole documents, annotated."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...schemas.errors import InputError
from ..terminal.console import err, out, plain, print_json
from ..terminal.interrupts import stopping_at_once
from .flags import (
    ClaimReviewFlag,
    EncodingFlag,
    EvidenceFlag,
    JsonFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
    check_writable,
)

if TYPE_CHECKING:
    from ...readers.documents.reading import Document


def check(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH|URL|-...",
            help="Text, Markdown, HTML, PDF, docx, subtitles or chat exports, or folders of them. "
            "Each up to 20 MB and 200,000 characters. - is standard input.",
        ),
    ],
    topic: Annotated[str | None, typer.Option(help="Also give its stance on this topic.")] = None,
    evidence: EvidenceFlag = None,
    claim_review: ClaimReviewFlag = None,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT",
            help="Also write a page to pass on. For several documents, a folder of pages.",
        ),
    ] = None,
    corrections: Annotated[
        str | None, typer.Option(metavar="NAME", help="Apply your own verdicts of this name.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="The store alone: fallacies only, no language model.")
    ] = False,
    sensitivity: Annotated[
        str | None,
        typer.Option(
            metavar="low|medium|high",
            help="low raises fewer false alarms, high misses less. By default medium.",
        ),
    ] = None,
    checks: Annotated[
        str | None,
        typer.Option(
            help="Any of fallacy,persuasion,disinformation,claims. By default the first three."
        ),
    ] = None,
    engine: Annotated[
        str | None,
        typer.Option(
            metavar="auto|encoder|model",
            help="What finds. By default the shipped encoder, unless a model, store or taxonomy "
            "is named.",
        ),
    ] = None,
    model_reasons: Annotated[
        bool,
        typer.Option("--model-reasons", help="Have a model explain what the encoder found."),
    ] = False,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    settings: SetFlag = None,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Mark the fallacies and the persuasion in a whole document, and check its claims."""
    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    flags = {"quick": quick or None, "sensitivity": sensitivity, "checks": checks}
    flags |= {"engine": engine, "model_reasons": model_reasons or None, "corrections": corrections}
    options |= {name: value for name, value in flags.items() if value is not None}
    source = sources[0]
    many = len(sources) > 1 or (source and os.path.isdir(os.path.expanduser(source)))  # noqa: PTH111, PTH112
    if html and not many:
        check_writable(html, "--html", source)
    if claim_review:
        if not options.get("evidence"):
            raise InputError("--claim-review needs verdicts. Name the evidence with --evidence.")
        check_writable(claim_review, "--claim-review", source)
    first = None if many else _read(source, encoding)

    from ...graphs import build
    from ...schemas.check import CheckResult
    from ...schemas.saving import save
    from ..checking import run_check
    from ..reports.check_page import check_page
    from ..reports.claim_review import claim_reviews, write_reviews
    from ..terminal.check import check_view, showing_findings
    from .check_many import check_many

    graph = build("check", **options)

    def checked(place: str) -> tuple["Document", CheckResult]:
        document = first or _read(place, encoding)
        with stopping_at_once(), showing_findings(document.text) as show:
            return document, run_check(graph, document, topic, (lambda _: None) if many else show)

    if many:
        raise typer.Exit(check_many(sources, checked, html, claim_review, as_json))
    document, result = checked(source)
    # The page comes first, as a reader such as `head` may close stdout early.
    try:
        if claim_review:
            claims = (each.model_dump() for each in result.claims)
            write_reviews(claim_review, claim_reviews(claims, document.source))
        if html:
            save(html, check_page(result, document))
            err.print(plain(f"Wrote {html}"), soft_wrap=True)
    finally:
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            out.print(check_view(result))
    if result.status == "failed":
        err.print(plain(f"Nothing could be checked. {result.unchecked[0].cause}"), soft_wrap=True)
        raise typer.Exit(1)


def _read(source: str, encoding: str | None) -> "Document":
    from ...readers.documents.reading import read_file, read_stream

    if source == "-":
        return read_stream(sys.stdin.buffer, "standard input", encoding)
    if "://" in source:
        from ...readers.documents.web import read_url

        # The user typed it, so it may be on their own network.
        return read_url(source, allow_private=True, encoding=encoding)
    return read_file(source, encoding=encoding)
