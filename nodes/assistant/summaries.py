"""A result in a few plain lines, which suit a model and a person alike."""

import re
from collections.abc import Callable, Iterator
from textwrap import shorten

from ...schemas.check import RHETORIC_ONLY
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import WHY_NO_LABEL, percent
from ...schemas.state.base import Json
from ...schemas.taxonomy import NO_FALLACY, Taxonomy
from ..claims.wording import citation_lines, verdict_line
from ..disinformation.task import NO_FACT_CHECK

NOT_THE_FACTS = (
    "I judged the reasoning, not the facts: a calm text can be false, and a heated one true."
)

_MOST_FINDINGS = 12
_MOST_NOTES = 4
_QUOTE_CHARACTERS = 300
_PROSE_CHARACTERS = 400
# A warning's last sentence may name a command or an option, which no agent or chat can use.
_FOR_OPERATORS = re.compile(r"(?<=\.) [^.]*(?:`|\w=\w)[^.]*\.$")
_STRATEGY_NAMES = {strategy.id: strategy.name for strategy in STRATEGIES}
_KINDS = {"fallacy": "fallacies", "persuasion": "persuasion techniques"}
_VERDICTS = {
    "disinformation": "flagged, as its rhetoric resembles disinformation",
    "not_flagged": "not flagged",
    "no_argument": "no argument for either side",
}


def summarize(task: str, given: Json, result: Json, taxonomy: Taxonomy | None) -> str:
    """What a graph of `task` found. Findings are numbered, and a failure never reads as a pass."""
    if task in ("fallacy", "stance", "persuasion", "disinformation") and not result["label"]:
        lines = [f"No verdict: {WHY_NO_LABEL[result['status']]}."]
    elif task == "fallacy":
        lines = [_fallacy(given, result, taxonomy)]
    else:
        lines = list(_WRITERS.get(task, _anything)(result))
    warnings: list[str] = result.get("warnings") or []
    notes = [each for each in warnings if each not in (RHETORIC_ONLY, NO_FACT_CHECK)]
    lines += [f"Note: {_brief(_FOR_OPERATORS.sub('', note))}" for note in notes[:_MOST_NOTES]]
    if len(notes) > _MOST_NOTES:
        lines.append(f"The full result has {len(notes) - _MOST_NOTES} more warnings.")
    if len(notes) < len(warnings) and "claims" not in result.get("checks", ()):
        lines.append(NOT_THE_FACTS)
    return "\n\n".join(lines)


def quoted(words: str) -> str:
    """`words` on one line between quotation marks. The mark of a cut stands outside them."""
    line = " ".join(words.split())
    if len(line) <= _QUOTE_CHARACTERS:
        return f"“{line}”"
    return f"“{line[:_QUOTE_CHARACTERS].rsplit(' ', 1)[0]}” …"


def inert(text: str) -> str:
    """Chat clients render Markdown, in which a quoted image would be fetched unasked."""
    return text.replace("![", "!\\[")


def _fallacy(given: Json, result: Json, taxonomy: Taxonomy | None) -> str:
    id = result["label"]
    if id == NO_FALLACY:
        return f"No fallacy found{_sure(result)}. {_brief(result['explanation'])}".strip()
    label = taxonomy.label(id) if taxonomy and id in taxonomy.ids else None
    reasons = result["explanation"] or (label and label.definition)
    quotes = ", ".join(map(quoted, (given.get("focus") or [given["text"]])[:3]))
    return f"1. {label.name if label else id}{_sure(result)}: {quotes} {_brief(reasons)}".strip()


def _stance(result: Json) -> Iterator[str]:
    yield _verdict("Stance", result)
    if result.get("thesis"):
        yield f"The thesis was: {_brief(result['thesis'])}"


def _persuasion(result: Json) -> Iterator[str]:
    yield "Persuasion found." if result["label"] == "persuasion" else "No persuasion found."
    yield from _strategies(result)


def _disinformation(result: Json) -> Iterator[str]:
    yield _verdict("Disinformation", result)
    yield from _strategies(result)


def _strategies(result: Json) -> Iterator[str]:
    present = [each for each in result.get("strategies") or () if each["present"]]
    for number, each in enumerate(present, 1):
        name = _STRATEGY_NAMES[each["strategy"]]
        yield f"{number}. {name}. {_brief(each['explanation'])}".strip()


def _check(result: Json) -> Iterator[str]:
    findings: list[Json] = result["findings"]
    gaps: list[Json] = result["unchecked"]
    if result["status"] == "failed":
        yield "The check failed, so it says nothing about the text."
    surest = sorted(findings, key=lambda x: -(x["confidence"] or bool(x.get("correction"))))
    surest = surest[:_MOST_FINDINGS]
    for number, each in enumerate((each for each in findings if each in surest), 1):
        line = f"{number}. {each['name']}{_sure(each, each['kind'], *_who(each))}: "
        line += quoted(each["quote"])
        yield f"{line} {_brief(each['explanation'])}".strip()
    if len(findings) > len(surest):
        yield f"The full result has {len(findings) - len(surest)} more findings."
    for each in result.get("corrections") or ():
        if each["action"] == "reject":
            yield f"You rejected the {each['kind']} verdict on {quoted(each['quote'])}"
    spoken_for = {each["kind"] for each in findings} | {gap["check"] for gap in gaps}
    for kind, plural in _KINDS.items():
        if kind in result["checks"] and kind not in spoken_for:
            yield f"No {plural} found."
    for name in ("disinformation", "stance"):
        if result[name] and result[name]["label"]:
            yield _verdict(name.title(), result[name])
    if "claims" in result["checks"] and (result["claims"] or "claims" not in spoken_for):
        yield from checked_claims(result["claims"])
    for name, cause in {gap["check"]: gap["cause"] for gap in gaps}.items():
        yield f"The {name} check is incomplete. {_brief(cause)}"


def _who(finding: Json) -> list[str]:
    return [finding[key] for key in ("speaker", "time") if finding.get(key)]


def _classified(result: Json) -> Iterator[str]:
    if result["labels"] is None:
        yield _verdict("Label", result)
    else:
        yield f"Labels: {', '.join(result['labels']) or 'none'}."


def checked_claims(claims: list[Json]) -> Iterator[str]:
    """Refuted claims come first, so that they are never among those left out."""
    order = ["refuted", "disputed", "supported", "unverified", None]
    for each in sorted(claims, key=lambda each: order.index(each["label"]))[:_MOST_FINDINGS]:
        yield "\n".join(
            [f"Claim: {quoted(each['quote'])} {verdict_line(each)}", *citation_lines(each)]
        )
    if len(claims) > _MOST_FINDINGS:
        yield f"The full result has {len(claims) - _MOST_FINDINGS} more claims."
    if not claims:
        yield "No claims to check were found."


def _claims(result: Json) -> Iterator[str]:
    if result["status"] != "ok":
        yield f"Not all of the text was read: {WHY_NO_LABEL[result['status']]}."
    elif not result["claims"]:
        yield "No claims to check were found."
    yield from (f"{n}. {quoted(each['claim'])}" for n, each in enumerate(result["claims"], 1))


def _verified(result: Json) -> Iterator[str]:
    yield verdict_line(result)
    yield from citation_lines(result)


def _anything(result: Json) -> Iterator[str]:
    for key, value in result.items():
        if value and key not in ("usage", "transcript", "warnings"):
            yield f"{key}: {_brief(str(value))}"


def _verdict(title: str, result: Json) -> str:
    verdict = _VERDICTS.get(result["label"], result["label"])
    return f"{title}: {verdict}{_sure(result)}. {_brief(result['explanation'])}".strip()


def _sure(result: Json, *before: str) -> str:
    confidence = result["confidence"]
    figure = [] if confidence is None else [percent(confidence)]
    if figure and result.get("confidence_source") == "votes":
        figure = [f"{confidence:.0%} of the votes"]
    return f" ({', '.join([*before, *figure])})" if before or figure else ""


def _brief(prose: str | None) -> str:
    return shorten(prose or "", _PROSE_CHARACTERS, placeholder=" …")


_WRITERS: dict[str, Callable[[Json], Iterator[str]]] = {
    "stance": _stance,
    "persuasion": _persuasion,
    "disinformation": _disinformation,
    "check": _check,
    "claims": _claims,
    "verify": _verified,
    "classify": _classified,
}
