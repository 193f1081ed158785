"""The branch of a check that finds the claims, and has each of them verified."""

from functools import cache
from typing import Any

from langgraph.config import get_stream_writer

from ...models.scope import current_scope
from ...schemas.evidence import VerdictOnClaim
from ...schemas.outputs import ClaimDict
from ...schemas.results import WHY_NO_LABEL
from ...schemas.state.base import Json
from ..core.steps import step
from .branches import attempt, count_done, run_graph
from .state import BranchState, CheckRun

MOST_VERIFIED = 200

_TOO_MANY = f"Only the first {MOST_VERIFIED} claims of a text are verified. Split it into parts."


class ClaimsBranchState(BranchState):
    text: str
    # The address that the text was fetched from.
    fetched_from: str | None
    found: list[ClaimDict] | None
    # Why some or all of the text wasn't read for claims.
    failure: Json | None


@step()
def find_claims(state: ClaimsBranchState, run: CheckRun) -> Json:
    def work() -> Json:
        result = run_graph(run, "claims", {"text": state["text"]}, engine=_engine(run))
        if (status := result["status"]) == "ok":
            return {"found": result["claims"]}
        failure = {"status": status, "cause": f"{WHY_NO_LABEL[status].capitalize()}."}
        return {"found": result["claims"], "failure": failure | {"kind": "answer"}}

    return attempt(state["call"], work)


@step()
def verify_claims(state: ClaimsBranchState, run: CheckRun) -> Json:
    found, text = state["found"] or [], state["text"]
    own: Json = {"own_text": text, "exclude": list(filter(None, [state["fetched_from"]]))}

    @cache
    def verdict(claim: str) -> Json:
        def work() -> Json:
            return run_graph(run, "verify", {"text": claim}, engine=_engine(run), **own)

        if failure := (result := attempt(state["call"], work)).get("failure"):
            return {"status": "failed", "explanation": failure["cause"]}
        return VerdictOnClaim.model_validate(result).model_dump()

    claims: list[Json] = []
    for number, each in enumerate(found, 1):
        current_scope().progress(f"verifying claim {number} of {len(found)}")
        over = {"status": "failed", "explanation": _TOO_MANY}
        judged = dict(verdict(each["claim"]) if number <= MOST_VERIFIED else over)
        place = {key: value for key, value in each.items() if key != "confidence"}
        claims.append(place | VerdictOnClaim.model_validate(judged).model_dump())
        get_stream_writer()({"claim": claims[-1]})
    report: dict[str, Any] = {"check": "claims", "start": 0, "end": len(text), "claims": claims}
    count_done(state)
    return {"reports": [report | ({"failure": state["failure"]} if state["failure"] else {})]}


def _engine(run: CheckRun) -> str:
    return "encoder" if run.options.quick else run.options.engine
