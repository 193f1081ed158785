"""What the branches found, put together as one result."""

from collections import Counter
from typing import Any

from ...retrieval.corrections import Corrections
from ...schemas.check import RHETORIC_ONLY, Finding, Verdict
from ...schemas.errors import InputError, ModelError
from ...schemas.options.encoder import RHETORIC_WEIGHTS
from ...schemas.state.base import Json
from ..core.steps import step
from ..disinformation.pcot import NO_PERSUASION
from ..persuasion.overlaps import in_text_order, merge_findings
from ..persuasion.spans import strategies_in
from .correcting import corrected
from .splitting import hash_of
from .state import CHECK, CheckRun, CheckState

_QUICK = (
    "This was a quick check by the store alone, for fallacies only. It misses most of them, and "
    "can't tell a fallacy from a quotation of one."
)
_NO_STANCE = "A stance needs a language model, so the topic was not used."


@step(CHECK, needs=("text",))
def merge(state: CheckState, run: CheckRun) -> Json:
    text = state["text"] or ""
    if state["text_hash"] != hash_of(state):
        raise InputError("The text has changed since it was split. Start a new call with it.")
    reports = map(dict[str, Any], state["reports"] or ())
    parts = sorted(reports, key=lambda part: (part["check"], part["start"]))
    failed = [part for part in parts if "failure" in part]
    status = "ok" if not failed else "partial" if len(failed) < len(parts) else "failed"
    claims = [claim for part in parts for claim in part.get("claims", ())]
    if undecided := [_gap(claim) for claim in claims if claim["status"] != "ok"]:
        nothing = len(undecided) == len(claims) and len(failed) >= len(parts) - 1
        status = "failed" if nothing else "partial"
    elif claims and status == "failed":
        status = "partial"
    for failure in (part["failure"] for part in failed if status == "failed"):
        # With nothing to lose, a broken connection is an error, as it is in every other graph.
        if failure["kind"] in ("quota", "unreachable"):
            raise ModelError(failure["cause"], failure["kind"])
    if run.options.quick:
        run.warn(_QUICK, *([_NO_STANCE] if state["topic"] else []))
    findings = [Finding(**finding) for part in parts for finding in part.get("findings", ())]
    by_encoder = state["engine"] == "encoder"
    # The encoder's findings stay as short as they are.
    findings = sorted(findings, key=in_text_order) if by_encoder else merge_findings(text, findings)
    models = [f"encoder:{RHETORIC_WEIGHTS}", *(each["model"] for each in state["rounds"] or ())]
    rhetoric, sides = ([p for p in parts if p["check"] == c] for c in ("disinformation", "stance"))
    found = {
        "text": text,
        "status": status,
        "checks": list(run.options.active_checks),
        "findings": [finding.model_dump() for finding in findings],
        "claims": claims,
        "disinformation": _whole(_disinformation(rhetoric, run)) if rhetoric else None,
        "stance": _whole(_stance(sides)) if sides else None,
        "unchecked": _unchecked(text, [*failed, *undecided]),
        "model": ", ".join(dict.fromkeys(models)) if by_encoder else None,
    }
    own = Corrections(run.options.corrections).all() if run.options.corrections else []
    result = corrected(found, own, run.options.taxonomy, state["topic"], state["cue_times"] or ())
    del result["text"]
    return result


def _gap(claim: Json) -> Json:
    causes = [each["error"] for each in claim["searched"] if each["error"]]
    return claim | {
        "check": "claims",
        "failure": {"cause": " ".join([claim["explanation"], *causes])},
    }


def _whole(verdict: Json) -> Json:
    return Verdict(**verdict).model_dump()


def _disinformation(parts: list[Json], run: CheckRun) -> Json:
    """One flagged part flags the document, and to pass it every part must have been read."""
    run.warn(RHETORIC_ONLY)
    if "strategies" in parts[0].get("verdict", ()):
        return _for_the_whole(parts, parts)
    flagged = [part for part in parts if _label(part) == "disinformation"]
    failed = [part for part in parts if "failure" in part]
    if failed and not flagged:
        return {"status": failed[0]["failure"]["status"]}
    found = [Finding(**finding) for part in parts for finding in part.get("persuasion", ())]
    if not found:
        run.warn(NO_PERSUASION)
    strategies = strategies_in(found, complete=not failed)
    return _for_the_whole(flagged or parts, parts) | {"strategies": strategies}


def _stance(parts: list[Json]) -> Json:
    """The side that more of the text takes. Parts that make no argument have no vote."""
    lengths = Counter[str | None]()
    for part in parts:
        lengths[_label(part)] += part["end"] - part["start"]
    lead = lengths["for"] - lengths["against"]
    if lengths[None] and lengths[None] >= abs(lead):
        return {"status": next(part["failure"]["status"] for part in parts if "failure" in part)}
    if lengths["for"] and not lead:
        return {"status": "abstained"}
    label = "for" if lead > 0 else "against" if lead < 0 else "no_argument"
    return _for_the_whole([part for part in parts if _label(part) == label], parts)


def _label(part: Json) -> str | None:
    return part.get("verdict", {}).get("label")


def _for_the_whole(agreeing: list[Json], parts: list[Json]) -> Json:
    verdict = {"status": "ok"} | agreeing[0]["verdict"]
    if len(parts) == 1:
        return verdict
    numbers = ", ".join(str(n) for n, part in enumerate(parts, 1) if part in agreeing)
    where = "every part" if agreeing == parts else f"part{'s' * (len(agreeing) > 1)} {numbers}"
    reason = f"Read in {len(parts)} parts, this is the verdict on {where}."
    return verdict | {
        "confidence": None,
        "confidence_source": None,
        "explanation": f"{reason} {verdict['explanation'] or ''}".strip(),
    }


def _unchecked(text: str, failed: list[Json]) -> list[Json]:
    """The failed ranges, with neighbours that failed for one cause joined."""
    ranges: list[Json] = []
    for part in failed:
        gap = {key: part[key] for key in ("check", "start", "end")}
        gap["cause"] = part["failure"]["cause"]
        last = ranges[-1] if ranges else {}
        alike = all(last.get(key) == gap[key] for key in ("check", "cause"))
        if alike and not text[last["end"] : gap["start"]].strip():
            last["end"] = gap["end"]
        else:
            ranges.append(gap)
    return ranges
