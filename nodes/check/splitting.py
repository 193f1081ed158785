"""The document read, and cut into the pieces that the branches work on."""

import heapq
import math
import re
from uuid import uuid4

from ...readers.conversations.reading import as_transcript
from ...readers.conversations.transcripts import spoken, turn_at, turns
from ...readers.text.language import language_warning
from ...readers.text.passages import Span, parts, passages, surroundings
from ...retrieval.corrections import Corrections
from ...retrieval.sources.opening import open_sources
from ...retrieval.store.records import digest
from ...schemas.check import CheckOptions
from ...schemas.errors import InputError, unknown
from ...schemas.state.base import Json
from ..core.run import Graphs
from ..core.steps import step
from ..persuasion.spans import PART_CHARACTERS
from .state import CHECK, CheckRun, CheckState

MOST_PASSAGES = 6000

_REACH = 200
# A word that more passages share relates none of them.
_MOST_SHARING = 40
_MOST_RELATED = 2
_LEAST_SHARED_WORDS = 3


@step(CHECK, when=lambda state: state["url"] is not None)
def fetch(state: CheckState, run: CheckRun) -> Json:
    """Whoever can call the graph chose this URL, so it gets the guard."""
    from ...readers.documents.web import read_url

    document = read_url(state["url"] or "")
    run.warn(*document.warnings)
    fetched = {"text": document.text, "cue_times": list(document.cue_times) or None}
    return fetched | {"url": None, "fetched_from": document.source}


@step(CHECK, needs=("text",))
def split(state: CheckState, run: CheckRun) -> Json:
    options, read = run.options, _as_transcript(state["text"] or "")
    whole_text: str = read.get("text", state["text"])
    spoke = turns(whole_text)
    text = spoken(whole_text, spoke)
    # The encoder reads sentence by sentence, and needs no pieces for these checks.
    checks = () if options.engine == "encoder" else options.active_checks
    check_detector(options, run.graphs)
    # A misspelt library is found out before the work.
    open_sources(options.evidence)
    if options.corrections:
        Corrections(options.corrections).all()
    if warning := language_warning(text):
        run.warn(warning)
    judged = _pieces(text, passages(text)) if "fallacy" in checks else []
    if len(judged) > MOST_PASSAGES:
        raise InputError(
            f"The text has {len(judged):,} paragraphs, and the model engine and a quick check "
            f"read at most {MOST_PASSAGES:,}. Check it in parts, or with engine=encoder."
        )
    for passage in judged:
        start, end = surroundings(text, (passage["start"], passage["end"]), _REACH)
        if turn := turn_at(spoke, passage["start"]):
            start, end = max(start, turn.start), min(end, turn.end)
        passage["before"] = text[start : passage["start"]]
        passage["after"] = text[passage["end"] : end]
    related = [list[str]() for _ in judged] if options.quick else _related(judged)
    whole = _pieces(text, parts(text, PART_CHARACTERS)) if checks or state["topic"] else []
    return read | {
        "call": uuid4().hex,
        "engine": options.engine,
        "checks": list(options.active_checks),
        "text_hash": digest(whole_text, state["topic"]),
        "passages": [p | {"elsewhere": r} for p, r in zip(judged, related, strict=True)],
        "parts": whole if {"persuasion", "disinformation"} & set(checks) else [],
        "stance_parts": whole if state["topic"] and not options.quick else [],
    }


def _as_transcript(text: str) -> Json:
    """The update for subtitles or a chat export that came as the text."""
    transcript, times = as_transcript(text) or (text, ())
    if not transcript:
        raise InputError("The conversation has no words to check, only times and system messages.")
    return {} if transcript == text else {"text": transcript, "cue_times": list(times) or None}


def hash_of(state: CheckState) -> str:
    return digest(state["text"], state["topic"])


def check_detector(options: CheckOptions, graphs: Graphs) -> None:
    if options.quick or options.detector == CheckOptions.model_fields["detector"].default:
        return
    if options.detector not in (detectors := graphs.of_task("fallacy")):
        raise unknown("detector", options.detector, detectors)


def _pieces(text: str, spans: list[Span]) -> list[Json]:
    pieces = ({"start": start, "end": end, "text": text[start:end]} for start, end in spans)
    return [piece for piece in pieces if re.search(r"\w", str(piece["text"]))]


def _related(passages: list[Json]) -> list[list[str]]:
    """For each passage, the few others that share most of its rarer words.

    They stand for the rest of the text in the second look, whose cost so stays the same however
    long the document is.
    """
    words = [{word[:6] for word in re.findall(r"\w{4,}", p["text"].lower())} for p in passages]
    holders: dict[str, list[int]] = {}
    for at, own in enumerate(words):
        for word in own:
            holders.setdefault(word, []).append(at)
    rarity = {word: math.log((1 + len(passages)) / len(each)) for word, each in holders.items()}
    related: list[list[str]] = []
    for passage, own in zip(passages, words, strict=True):
        in_view = passage["before"] + passage["text"] + passage["after"]
        rare = (holders[word] for word in own if len(holders[word]) <= _MOST_SHARING)
        weights = {
            other: math.fsum(rarity[word] for word in shared)
            for at in sorted({at for each in rare for at in each})
            if len(shared := own & words[at]) >= _LEAST_SHARED_WORDS
            and (other := passages[at]["text"]) not in in_view
        }
        related.append(heapq.nlargest(_MOST_RELATED, weights, key=weights.__getitem__))
    return related
