"""The one written form of every conversation: a paragraph a turn, after its time and speaker."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Times = Sequence[tuple[int, str]]

_CLOCK = r"\d{1,3}[:.]\d\d(?:[:.]\d\d)?"
_TIME = rf"(?:\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}\.?,?[ T])?{_CLOCK}(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_WORD = r"[^\W\d_a-zà-ÿ][\w.'’-]{0,24}"
_NAME = rf"{_WORD}(?: (?:{_WORD}|\d{{1,3}}|de|van|von|al|bin|da)){{0,4}}"
_TIMED = re.compile(
    rf"^[\[(](?P<time>{_TIME})[\])] (?:– |(?P<speaker>[^:\n]{{1,80}}):(?: +|\n|\Z))", re.MULTILINE
)
_NAMED = re.compile(
    rf"^(?:(?P<time>{_CLOCK})[ \t-]+)?(?:>> ?)?(?P<speaker>{_NAME})(?:, [\w .-]{{1,30}})??"
    rf"(?: [(\[](?:(?P<late>{_CLOCK})|[^()\[\]\n]{{1,30}})[)\]])?:(?:[ \t]+|\r?\n)(?=\S)",
    re.MULTILINE,
)
# Headings that prose and forms put before a colon.
_NOBODY = re.compile(
    r"(?:note|nb|ps|warning|caution|important|update|edit|source|subject|from|to|cc|re|date|time"
    r"|title|example|step|tip|myth|fact|claim|verdict|truth|reality|summary|conclusion|result"
    r"|background|method|objective|problem|solution|cause|effect|pro|con|reason|option|part|figure"
    r"|table|chapter|section|premise|argument|evidence|first|second|third|finally|remember|photo"
    r"|ingredient|location|cost|price|status|(?:mon|tues|wednes|thurs|fri|satur|sun)?day|week|rule"
    r"|lesson|goal|before|after|then|now|the \w+)s?(?: \w+)?",
    re.IGNORECASE,
)


class Message(NamedTuple):
    """What somebody said at one time."""

    speaker: str | None
    time: str
    text: str
    # Whether it goes on with the turn before, as a subtitle's cue may.
    continues: bool = False


class Turn(NamedTuple):
    """The words of one turn, without the time and the name before them."""

    start: int
    end: int
    speaker: str | None
    time: str | None


def write_transcript(messages: Iterable[Message]) -> tuple[str, Times]:
    """The transcript, and the offset and time of each message that continues a turn."""
    pieces: list[str] = []
    times: list[tuple[int, str]] = []
    length = 0
    for speaker, time, said, continues in messages:
        if not (words := said.strip()):
            continue
        if continues and pieces:
            times.append((length + 1, time))
            pieces.append(f" {words}")
        else:
            name = " ".join((speaker or "").replace(":", " ").split())[:80]
            # Indented, a pasted line of another chat can't pass for a turn.
            words = re.sub(r"\n(?=[\[(]\d)", "\n ", words)
            pieces.append("\n\n" * bool(pieces) + f"[{time}] {name + ':' if name else '–'} {words}")
        length += len(pieces[-1])
    return "".join(pieces), times


def turns(text: str) -> list[Turn]:
    """The turns of a transcript, or none for prose. Words before the first have no speaker."""
    labels = list(_TIMED.finditer(text))
    if not (labels and (labels[0].start() == 0 or len(labels) > 2)):
        labels = _names(text)
    if not labels:
        return []
    found = [Turn(0, labels[0].start(), None, None)]
    for label, end in zip(labels, [*(x.start() for x in labels[1:]), len(text)], strict=True):
        time = label["time"] or label.groupdict().get("late")
        found.append(Turn(label.end(), end, label["speaker"], time))
    trimmed = (t._replace(end=t.start + len(text[t.start : t.end].rstrip())) for t in found)
    return [turn for turn in trimmed if turn.end > turn.start]


def spoken(text: str, found: Sequence[Turn]) -> str:
    """`text` with line breaks in place of its times and names, so that every offset still holds."""
    pieces: list[str] = []
    at = 0
    for turn in found:
        pieces += ["\n" * (turn.start - at), text[turn.start : turn.end]]
        at = turn.end
    return "".join(pieces).ljust(len(text), "\n") if found else text


def turn_at(found: Sequence[Turn], offset: int) -> Turn | None:
    """The turn that holds an offset."""
    at = bisect_right(found, offset, key=lambda turn: turn.start)
    return found[at - 1] if at else None


def said_by(found: Sequence[Turn], times: Times, offset: int) -> dict[str, str | None]:
    """The `speaker` and the `time` of the words at an offset."""
    if (turn := turn_at(found, offset)) is None:
        return {"speaker": None, "time": None}
    at = bisect_right(times, offset, key=lambda cue: cue[0])
    in_turn = at and times[at - 1][0] >= turn.start
    return {"speaker": turn.speaker, "time": times[at - 1][1] if in_turn else turn.time}


def _names(text: str) -> list[re.Match[str]]:
    labels = [each for each in _NAMED.finditer(text) if not _NOBODY.fullmatch(each["speaker"])]
    speakers = Counter(each["speaker"].casefold() for each in labels)
    paragraphs = len(re.findall(r"\n\s*\n", text.strip())) + 1
    if not speakers or (len(speakers) == 1 and len(labels) < max(2, paragraphs)):
        return []
    if len(labels) > len(speakers):
        return labels if 5 * len(labels) >= paragraphs else []
    # Where nobody speaks twice, it takes a name on every paragraph.
    return labels if len(labels) >= paragraphs and not text[: labels[0].start()].strip() else []
