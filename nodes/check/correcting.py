"""A check's findings, claims and verdicts after the user's corrections."""

from collections.abc import Sequence

from ...readers.conversations.transcripts import Times, said_by, spoken, turns
from ...retrieval.corrections import WHOLE_TEXT, placed
from ...schemas.check import CheckedClaim, CheckedFinding
from ...schemas.corrections import AppliedCorrection, Correction
from ...schemas.state.base import Json
from ...schemas.taxonomy import Taxonomy
from ..core.correcting import overrules, reason, standing
from ..persuasion.spans import TECHNIQUES
from .ids import identified

Applied = Sequence[AppliedCorrection]


def corrected(
    found: Json,
    corrections: Sequence[Correction],
    taxonomy: Taxonomy,
    topic: str | None,
    times: Times,
) -> Json:
    """A result after these corrections, with an id, a speaker and a time on every mark."""
    text: str = found["text"]
    spoke, kinds = turns(text), {*(each.removesuffix("s") for each in found["checks"]), "stance"}
    own = [
        each.model_copy(update={"quote": text[each.start : each.end]})
        for each in placed(corrections, spoken(text, spoke), topic)
        # The same words may also run from one speaker's turn into the next.
        if each.kind in kinds
        and (each.kind in WHOLE_TEXT or not spoke or "\n\n\n" not in each.quote)
    ]

    def marked(marks: list[Json]) -> list[Json]:
        return identified(
            {"correction": None} | x | said_by(spoke, times, x["start"]) for x in marks
        )

    return found | {
        "findings": marked(_findings(found["findings"], own, taxonomy)),
        "claims": marked(_claims(found["claims"], own)),
        "corrections": [each.model_dump() for each in own],
        **{kind: _verdict(kind, found[kind], own) for kind in WHOLE_TEXT},
    }


def _findings(findings: list[Json], corrections: Applied, taxonomy: Taxonomy) -> list[Json]:
    """Without those that the user overruled, and with the user's own."""
    kept = [
        each
        for each in findings
        if not any(overrules(x, each["kind"], each["label"], *_span(each)) for x in corrections)
    ]
    names = {"fallacy": {x.id: x.name for x in taxonomy.labels}}
    names["persuasion"] = {id: technique.name for id, technique in TECHNIQUES.items()}
    for kind in ("fallacy", "persuasion"):
        for each in standing(corrections, kind):
            label = each.label or ""
            name = names[kind].get(label, label.replace("_", " ").capitalize())
            own = _own(each) | {"kind": kind, "label": label, "name": name}
            kept.append(CheckedFinding.model_validate(own).model_dump())
    return sorted(kept, key=lambda each: (each["start"], -each["end"]))


def _claims(claims: list[Json], corrections: Applied) -> list[Json]:
    """A rejected verdict becomes `unverified`, and loses its citations."""
    for each in corrections:
        if each.kind != "claim":
            continue
        label = each.label or "unverified"
        verdict = {"status": "ok", "label": label, "confidence": None, "citations": []}
        verdict |= {"explanation": reason(each), "correction": each.id}
        meant = [overrules(each, "claim", "", *_span(claim)) for claim in claims]
        claims = [c | verdict if hit else c for c, hit in zip(claims, meant, strict=True)]
        if each.label and not any(meant):
            own = _own(each) | verdict | {"claim": " ".join(each.quote.split())}
            claims.append(CheckedClaim.model_validate(own).model_dump())
    return sorted(claims, key=lambda each: each["start"])


def _verdict(kind: str, verdict: Json | None, corrections: Applied) -> Json | None:
    own = [each for each in corrections if each.kind == kind]
    if not (own and verdict):
        return verdict
    mine = {"status": "ok", "label": own[-1].label, "explanation": reason(own[-1])}
    return verdict | mine | {"confidence": None, "confidence_source": None}


def _own(correction: AppliedCorrection) -> Json:
    place = correction.model_dump(include={"quote", "start", "end"})
    return place | {"explanation": reason(correction), "correction": correction.id}


def _span(mark: Json) -> tuple[int, int]:
    return mark["start"], mark["end"]
