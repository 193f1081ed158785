"""The verdicts on the claims of an agent's answer, and the note that reports them."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, cast

from typing_extensions import TypedDict

from ...schemas.check import MAX_DOCUMENT_CHARACTERS
from ...schemas.claims import MAX_CLAIM_CHARACTERS
from ...schemas.evidence import VerdictOnClaim
from ...schemas.outputs import CheckedClaimDict, UsageDict
from ...schemas.results import Usage
from ...schemas.state.base import Json
from ..check.claims import MOST_VERIFIED
from .summaries import checked_claims, inert

Invoke = Callable[[Json], Mapping[str, Any]]

_INCOMPLETE = "The check is incomplete, so it may have missed false claims."


class FactCheck(TypedDict):
    """What the evidence says of an answer. `text[start:end]` is each claim's `quote`."""

    # 'partial' if some of the answer wasn't read, a claim has no verdict, or a source failed.
    status: Literal["ok", "partial"]
    text: str
    claims: list[CheckedClaimDict]
    # Whether an earlier answer of this run was sent back.
    retried: bool
    warnings: list[str]
    usage: UsageDict


def check_answer(text: str, find: Invoke, verify: Invoke) -> FactCheck:
    """Unlike `check`, it counts a source that the text copies, as a good answer may."""
    found = find({"text": text[:MAX_DOCUMENT_CHARACTERS]})
    results = [found]

    @cache
    def verdict(claim: str) -> Json:
        if len(claim) > MAX_CLAIM_CHARACTERS or len(results) > MOST_VERIFIED:
            over = "The claim is too long, or the answer has too many."
            return VerdictOnClaim(status="failed", explanation=over).model_dump()
        results.append(verify({"text": claim}))
        return VerdictOnClaim.model_validate(results[-1]).model_dump()

    claims = [cast(CheckedClaimDict, each | verdict(each["claim"])) for each in found["claims"]]
    read = found["status"] == "ok" and len(text) <= MAX_DOCUMENT_CHARACTERS
    failed = any(not c["label"] or any(s["error"] for s in c["searched"]) for c in claims)
    return FactCheck(
        status="ok" if read and not failed else "partial",
        text=text,
        claims=claims,
        retried=False,
        warnings=list(dict.fromkeys(warning for each in results for warning in each["warnings"])),
        usage=cast(UsageDict, Usage.total(Usage(**each["usage"]) for each in results).model_dump()),
    )


def note_on(checked: FactCheck) -> str:
    """Empty for an answer that was read whole and makes no claim."""
    lines = [*checked_claims(cast(list[Json], checked["claims"]))] if checked["claims"] else []
    lines += [] if checked["status"] == "ok" else [_INCOMPLETE]
    return inert("\n\n".join(["Fact check:", *lines])) if lines else ""
