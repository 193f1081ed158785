"""The document read, and cut into the pieces that the branches work on."""

import heapq
import math
import re
from collections import Counter
from uuid import uuid4

from ...readers.text.language import language_warning
from ...readers.text.passages import Span, parts, passages, surroundings
from ...schemas.state.base import Json, State
from ..core.steps import step
from ..persuasion.spans import PART_CHARACTERS
from .branches import CheckRun

_REACH = 200
_MOST_RELATED = 2
_LEAST_SHARED_WORDS = 3


@step(when=lambda state, _: state["request"]["url"] is not None)
def fetch(state: State, run: CheckRun) -> Json:
    """Whoever can call the graph chose this URL, so it gets the guard."""
    from ...readers.documents.web import read_url

    document = read_url(state["request"]["url"])
    run.caveats.extend(document.warnings)
    return {"request": state["request"] | {"text": document.text}}


@step()
def split(state: State, run: CheckRun) -> Json:
    """Each piece carries its own words, so that no branch needs a copy of the whole text."""
    text, topic = state["request"]["text"], state["request"]["topic"]
    checks, call = run.options.active_checks, uuid4().hex
    if warning := language_warning(text):
        run.caveats.append(warning)

    def pieces(spans: list[Span], wanted: object) -> list[Json]:
        worded = [span for span in spans if wanted and re.search(r"\w", text[span[0] : span[1]])]
        return [{"call": call, "start": s, "end": e, "text": text[s:e]} for s, e in worded]

    judged = pieces(passages(text), "fallacy" in checks)
    for passage in judged:
        start, end = surroundings(text, (passage["start"], passage["end"]), _REACH)
        passage["before"] = text[start : passage["start"]]
        passage["after"] = text[passage["end"] : end]
    for passage, related in zip(judged, _related(judged), strict=True):
        passage["elsewhere"] = related
    whole = parts(text, PART_CHARACTERS)
    sided = pieces(whole, topic and not run.options.quick)
    material = {
        "passages": judged,
        "rhetoric": pieces(whole, {"persuasion", "disinformation"} & set(checks)),
        "stance": [part | {"topic": topic} for part in sided],
    }
    return {"material": material}


def _related(passages: list[Json]) -> list[list[str]]:
    """For each passage, the few others that share most of its rarer words.

    They stand for the rest of the text in the second look, whose cost so stays the same however
    long the document is.
    """
    words = [{word[:6] for word in re.findall(r"\w{4,}", p["text"].lower())} for p in passages]
    counts = Counter(word for each in words for word in each)
    rarity = {word: math.log((1 + len(passages)) / count) for word, count in counts.items()}
    related: list[list[str]] = []
    for passage, own in zip(passages, words, strict=True):
        in_view = passage["before"] + passage["text"] + passage["after"]
        weights = {
            other["text"]: math.fsum(rarity[word] for word in shared)
            for other, theirs in zip(passages, words, strict=True)
            if len(shared := own & theirs) >= _LEAST_SHARED_WORDS and other["text"] not in in_view
        }
        related.append(heapq.nlargest(_MOST_RELATED, weights, key=weights.__getitem__))
    return related
