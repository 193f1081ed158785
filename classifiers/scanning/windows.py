"""One sentence or two, as the encoder has read them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...readers.text.passages import Span
from ...schemas.taxonomy import NO_FALLACY
from ..encoder import Encoder, Query, Reading
from .sentences import Sentence
from .thresholds import logit
from .wording import Wording, wording

_DRAWS_ON_THE_LAST = re.compile(
    r"\W*(?:so|therefore|thus|hence|ergo|then|next|soon|or|otherwise|clearly|obviously|must be"
    r"|before (?:long|you know)|and (?:then|so|now|yet)|what['’]?s next|coincidence|why"
    r"|(?:that|this|which)(?:['’]s| is)? (?:why|means|proves|shows))\b",
    re.IGNORECASE,
)
# Pairs may add this share to the characters that are read, and this many in any case.
_PAIR_SHARE = 0.5
_PAIR_ALLOWANCE = 700
_WORDS_SHOWN = 4
_FILLERS = frozenset(
    re.findall(
        r"\w+", "a an the of to in on at for with by and is are was were be it its that this as"
    )
)


@dataclass(frozen=True)
class Window:
    """The sentences from `first` to `last`, and what the encoder made of them."""

    first: int
    last: int
    span: Span
    wording: Wording
    reading: Reading

    @property
    def suspicion(self) -> float:
        return suspicion(self.reading)

    def weightiest(self, text: str, head: str, label: str) -> tuple[str, ...]:
        """The few words of the document that did most for a label."""
        weights: dict[int, float] = {}
        for start, _, weight in self.reading.contributions(head, label):
            word = self.wording.text.count(" ", 0, start + 1)
            weights[word] = weights.get(word, 0.0) + weight
        words = {
            place: found[0]
            for place, weight in weights.items()
            if weight > 0 and (found := re.search(r"\w(?:.*\w)?", _at(text, self.wording, place)))
        }
        words = {place: word for place, word in words.items() if word.lower() not in _FILLERS}
        best = sorted(words, key=lambda place: -weights[place])[:_WORDS_SHOWN]
        return tuple(dict.fromkeys(words[place] for place in sorted(best)))


def suspicion(reading: Reading) -> float:
    """The log odds of the likeliest fallacy against none. Many faint ones don't add up to one."""
    scores = reading.probabilities["fallacy"]
    best = max(score for label, score in scores.items() if label != NO_FALLACY)
    return logit(best / (best + scores[NO_FALLACY]))


def read_windows(
    encoder: Encoder,
    text: str,
    sentences: Sequence[Sentence],
    runs: Sequence[tuple[int, int, Sequence[Span]]],
) -> list[Window]:
    """Reads each run of sentences (first, last, parts to leave out) that has any words."""
    spans = [(sentences[first].start, sentences[last].end) for first, last, _ in runs]
    worded = [
        (run, span, words)
        for run, span in zip(runs, spans, strict=True)
        if (words := wording(text, span, run[2])).text
    ]
    if not worded:
        return []
    readings = encoder.read([Query(words.text) for *_, words in worded], contributions=True)
    return [
        Window(run[0], run[1], span, words, reading)
        for (run, span, words), reading in zip(worded, readings, strict=True)
    ]


def pairs_worth_reading(
    sentences: Sequence[Sentence], singles: Sequence[Window], gate: float, threshold: float
) -> Iterator[int]:
    """The first sentences of the pairs that an argument may run over, likeliest first."""
    ranked: list[tuple[float, int, int]] = []
    for one, two in pairwise(singles):
        suspicion = max(one.suspicion, two.suspicion)
        linked = _DRAWS_ON_THE_LAST.match(two.wording.text)
        together = (
            two.first == one.first + 1 and sentences[one.first].turn == sentences[two.first].turn
        )
        if together and (linked or gate <= suspicion < threshold):
            ranked.append((suspicion + 3 * bool(linked), one.first, two.span[1] - one.span[0]))
    budget = _PAIR_ALLOWANCE + _PAIR_SHARE * sum(len(one.wording.text) for one in singles)
    for _, first, length in sorted(ranked, reverse=True):
        if length <= budget:
            budget -= length
            yield first


def _at(text: str, words: Wording, place: int) -> str:
    start, end = words.places[place]
    return text[start:end]
