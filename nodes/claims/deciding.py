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
from .thresholds import PLAINLY_RELEVANT, THRESHOLDS, Thresholds
from .voices import debunks


@step(VERIFY, needs=("readings",))
def decide(state: VerifyState, run: Run[VerifyOptions]) -> Json:
    cited = deciding(state["readings"] or [])
    citations = [
        Citation.model_validate({**each, "quote": quote})
        for each in cited
        for quote in _quotes(each)
    ]
    for each in citations:
        pages = (p["text"] for p in state["passages"] or () if p["source"] == each.source)
        if not any(each.quote in text for text in pages):
            raise InputError("Invalid state: readings: a quote is in no passage of its source.")
    label = label_of(cited)
    confidence = cited[0].get("confidence") if label in ("supported", "refuted") else None
    return {
        "status": "ok",
        "label": label,
        "confidence": confidence,
        "confidence_source": None if confidence is None else "logprobs",
        "citations": [each.model_dump() for each in citations],
        "explanation": _counted(cited) if cited else _why_not(state),
    }


def deciding(readings: Sequence[Reading], thresholds: Thresholds = THRESHOLDS) -> list[Reading]:
    """The readings that count, most relevant first, and one for each side of a document."""
    clear = [each for each in readings if _is_clear(each, thresholds) and not each.get("set_aside")]
    clear = [each for each in clear if _stands(each, clear, readings, thresholds)]
    best = {
        side: max((_relevance(each) for each in clear if each["stance"] == side), default=-math.inf)
        for side in ("supports", "refutes")
    }
    # A page that repeats the claim word for word mustn't silence one that is plainly on it too.
    least = min(max(best.values()), PLAINLY_RELEVANT) - thresholds.margin
    standing = [each for each in clear if each["stance"] and best[each["stance"]] >= least]
    cited: dict[tuple[str, str | None], Reading] = {}
    for each in sorted(standing, key=_relevance, reverse=True):
        # A sentence that decides alone is cited without its neighbour.
        alike = (o["quote"] for o in standing if o["stance"] == each["stance"])
        if "rated" in each or not any(quote in each["quote"] != quote for quote in alike):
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


def _stands(
    reading: Reading, clear: Sequence[Reading], readings: Sequence[Reading], thresholds: Thresholds
) -> bool:
    """Whether a clear reading still counts beside the others of its document."""
    source = reading["source"]
    if "also" in reading:
        return not any(each["source"] == source and "also" not in each for each in clear)
    # A fact check does say both things, and its answer mustn't be lost to its myth.
    answers = "rated" in reading or reading.get("negates") or debunks(reading.get("title"))
    if reading["stance"] == "supports" or answers:
        return True
    # A sentence on a neighbouring matter looks like a denial, until it is read with the others.
    together = (each for each in readings if each["source"] == source and "also" in each)
    return all(_denial(each) >= thresholds.together for each in together)


def _denial(reading: Reading) -> float:
    confidence = reading.get("confidence")
    return (reading["stance"] == "refutes") * (1 if confidence is None else confidence)


def _quotes(reading: Reading) -> list[str]:
    return [reading["quote"], *reading.get("also", ())]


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
