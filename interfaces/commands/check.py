"""`rhetograph check`: a whole document, annotated."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...schemas.errors import InputError
from ..terminal.console import err, out, plain, print_json
from ..terminal.interrupts import stopping_at_once
from .flags import (
    ClaimReviewFlag,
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
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE|URL|-",
            help="Text, Markdown, HTML, PDF or docx, up to 20 MB and 200,000 characters. "
            "- is standard input.",
        ),
    ],
    topic: Annotated[str | None, typer.Option(help="Also give its stance on this topic.")] = None,
    evidence: EvidenceFlag = None,
    claim_review: ClaimReviewFlag = None,
    html: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Also write a page to pass on.")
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
    as_json: JsonFlag = False,
) -> None:
    """Mark the fallacies and the persuasion in a whole document, and check its claims."""
    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    flags = {"quick": quick or None, "sensitivity": sensitivity, "checks": checks}
    flags |= {"engine": engine, "model_reasons": model_reasons or None}
    options |= {name: value for name, value in flags.items() if value is not None}
    if html:
        check_writable(html, "--html", source)
    if claim_review:
        if not options.get("evidence"):
            raise InputError("--claim-review needs verdicts. Name the evidence with --evidence.")
        check_writable(claim_review, "--claim-review", source)
    document = _read(source)

    from ...graphs import build
    from ...schemas.check import CheckResult
    from ..reports.check_page import check_page
    from ..reports.claim_review import claim_reviews, write_reviews
    from ..terminal.check import check_view, showing_findings

    graph = build("check", **options)
    inputs = {"text": document.text, "topic": topic}
    update: Any
    last: Any = {}
    with stopping_at_once(), showing_findings(document.text) as show:
        modes: Any = ["custom", "values"]
        for inside, mode, update in graph.stream(inputs, stream_mode=modes, subgraphs=True):
            if mode == "custom":
                show(update)
            elif not inside:
                last = update
    result = CheckResult.model_validate(last)
    result.warnings[:0] = document.warnings
    # The page comes first, as a reader such as `head` may close stdout early.
    try:
        if claim_review:
            claims = (each.model_dump() for each in result.claims)
            write_reviews(claim_review, claim_reviews(claims, document.source))
        if html:
            html.write_text(check_page(result, document), encoding="utf-8", errors="replace")
            err.print(plain(f"Wrote {html}"), soft_wrap=True)
    except OSError as error:
        raise InputError(f"{html} can't be written: {error.strerror}.") from error
    finally:
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            out.print(check_view(result))
    if result.status == "failed":
        err.print(plain(f"Nothing could be checked. {result.unchecked[0].cause}"), soft_wrap=True)
        raise typer.Exit(1)


def _read(source: str) -> "Document":
    from ...readers.documents.reading import read_file, read_stream

    if source == "-":
        return read_stream(sys.stdin.buffer, "standard input")
    if "://" in source:
        from ...readers.documents.web import read_url

        # The user typed it, so it may be on their own network.
        return read_url(source, allow_private=True)
    return read_file(source)
