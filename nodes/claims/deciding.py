"""The last step of `verify`: code counts the readings, and writes the verdict."""

import math
from collections.abc import Sequence

from ...schemas.claims import VerifyOptions
from ...schemas.errors import InputError
from ...schemas.evidence import Citation, ClaimLabel
from ...schemas.state.base import Json
from ..core.run import Run
from ..core.steps import step
from .details import has_no_subject
from .searching import NO_EVIDENCE
from .state import VERIFY, Reading, VerifyState
from .thresholds import THRESHOLDS, Thresholds


@step(VERIFY, needs=("readings",))
def decide(state: VerifyState, run: Run[VerifyOptions]) -> Json:
    cited = deciding(state["readings"] or [])
    for each in cited:
        pages = (p["text"] for p in state["passages"] or () if p["source"] == each["source"])
        if not any(each["quote"] in text for text in pages):
            raise InputError("Invalid state: readings: a quote is in no passage of its source.")
    label = label_of(cited)
    confidence = cited[0].get("confidence") if label in ("supported", "refuted") else None
    return {
        "status": "ok",
        "label": label,
        "confidence": confidence,
        "confidence_source": None if confidence is None else "logprobs",
        "citations": [Citation.model_validate(each).model_dump() for each in cited],
        "explanation": _counted(cited) if cited else _why_not(state),
    }


def deciding(readings: Sequence[Reading], thresholds: Thresholds = THRESHOLDS) -> list[Reading]:
    """The readings that count, most relevant first, and one for each side of a document."""
    clear = [each for each in readings if _is_clear(each, thresholds) and not each.get("set_aside")]
    best = {
        side: max((_relevance(each) for each in clear if each["stance"] == side), default=-math.inf)
        for side in ("supports", "refutes")
    }
    standing = [
        each
        for each in clear
        if each["stance"] and best[each["stance"]] >= max(best.values()) - thresholds.margin
    ]
    cited: dict[tuple[str, str | None], Reading] = {}
    for each in sorted(standing, key=_relevance, reverse=True):
        # A sentence that decides alone is cited without its neighbour.
        if not any(o["quote"] in each["quote"] != o["quote"] for o in standing):
            cited.setdefault((each["source"], each["stance"]), each)
    return list(cited.values())


def label_of(cited: Sequence[Reading]) -> ClaimLabel:
    stances = {each["stance"] for each in cited}
    if len(stances) != 1:
        return "disputed" if stances else "unverified"
    return "supported" if "supports" in stances else "refuted"


def _is_clear(reading: Reading, thresholds: Thresholds) -> bool:
    bar = thresholds.supports if reading["stance"] == "supports" else thresholds.refutes
    confidence = reading.get("confidence")
    sure = confidence is None or confidence >= bar.confidence
    return bool(reading["stance"]) and sure and _relevance(reading) >= bar.relevance


def _relevance(reading: Reading) -> float:
    """An excerpt that someone put in the state has no score, and is taken to be relevant."""
    return reading.get("relevance", math.inf)


def _counted(cited: Sequence[Reading]) -> str:
    parts = [
        f"{count} source {side} it" if count == 1 else f"{count} sources {side[:-1]} it"
        for side in ("supports", "refutes")
        if (count := sum(each["stance"] == side for each in cited))
    ]
    return f"{', and '.join(parts)}."


def _why_not(state: VerifyState) -> str:
    searched, readings = state["searched"] or [], state["readings"] or []
    near = [r for r in readings if r["stance"] == "supports" and _is_clear(r, THRESHOLDS)]
    if not (searched or state["passages"]):
        return NO_EVIDENCE
    if has_no_subject(state["text"]):
        told = "The claim doesn't say who or what it is about."
    elif near:
        told = f"One passage comes close, but {near[0].get('set_aside')}."
    elif readings:
        told = "Passages on the subject were found, and none of them settles it."
    else:
        answered = ", ".join(each["source"] for each in searched if not each["error"])
        told = f"Nothing on the subject was found in {answered or 'the passages'}."
    failed = ", ".join(each["source"] for each in searched if each["error"])
    return f"{told} {failed} could not be searched." if failed else told
