"""`rhetograph verify`: one claim against evidence."""

from typing import Annotated

import typer

from ...schemas.errors import InputError
from ..terminal.console import out, print_json, showing_progress
from .flags import (
    ClaimReviewFlag,
    EngineFlag,
    EvidenceFlag,
    JsonFlag,
    ModelFlag,
    SetFlag,
    build_options,
    check_writable,
)
from .run import standard_input


def verify(
    claim: Annotated[
        str, typer.Argument(metavar="CLAIM", help="One statement, or - for standard input.")
    ],
    evidence: EvidenceFlag = None,
    claim_review: ClaimReviewFlag = None,
    engine: EngineFlag = None,
    model: ModelFlag = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Check one claim against evidence, and cite the words that decide it."""
    options = build_options(settings, model=model, evidence=evidence)
    if not options.get("evidence"):
        raise InputError(
            "Name the evidence with --evidence: a library, or wikipedia, searxng or "
            "google_factcheck. To make a library, run: rhetograph library add NAME PATH"
        )
    if claim_review:
        check_writable(claim_review, "--claim-review")
    claim = standard_input() if claim == "-" else claim

    from ...graphs import build
    from ..reports.claim_review import claim_reviews, write_reviews
    from ..terminal.claims import verdict_view

    graph = build("verify", **options | ({"engine": engine} if engine else {}))
    with showing_progress():
        result = graph.invoke({"text": claim})
    if claim_review:
        write_reviews(claim_review, claim_reviews([{"claim": claim, **result}]))
    if as_json:
        print_json(result)
    else:
        out.print(verdict_view(claim, result))
    raise typer.Exit(0 if result["status"] == "ok" else 1)
