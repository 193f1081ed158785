"""The user's own verdicts, which win over every engine's."""

from collections.abc import Sequence
from typing import Any

from ...retrieval.corrections import Corrections, placed
from ...schemas.corrections import YOURS, AppliedCorrection, Kind
from ...schemas.state.base import Json
from .run import Run


def corrections_in(run: Run[Any], text: str, topic: str | None = None) -> list[AppliedCorrection]:
    """Those of the call's corrections whose words stand in `text`."""
    name: str | None = run.options.corrections
    return placed(Corrections(name).all(), text, topic) if name else []


def overrules(correction: AppliedCorrection, kind: str, label: str, start: int, end: int) -> bool:
    """Whether a correction is about this finding. Engines quote more or less of one argument."""
    shared = min(end, correction.end) - max(start, correction.start)
    if kind != correction.kind or shared <= 0:
        return False
    if kind == "persuasion":
        meant = {correction.was, correction.label} - {None}
        return label in meant if meant else 2 * shared >= end - start
    holds = shared == correction.end - correction.start and correction.was in (label, None)
    return 2 * shared >= end - start or (holds and kind == "fallacy")


def standing(corrections: Sequence[AppliedCorrection], kind: Kind) -> list[AppliedCorrection]:
    """The labels that the user gave, less those that a later verdict took back."""
    return [
        each
        for at, each in enumerate(corrections)
        if each.kind == kind
        and each.label
        and not any(
            overrules(x, kind, each.label, each.start, each.end) for x in corrections[at + 1 :]
        )
    ]


def reason(correction: AppliedCorrection) -> str:
    return f"{YOURS} {correction.note}".strip()


def overruled(run: Run[Any], label: str, correction: AppliedCorrection) -> Json:
    """The update that gives a whole text the user's label, which no model's figure goes with."""
    run.warn(f"The label is your own verdict (correction {correction.id}).")
    nothing = dict.fromkeys(("confidence", "confidence_source", "probabilities"))
    return nothing | {"status": "ok", "label": label, "explanation": reason(correction)}
