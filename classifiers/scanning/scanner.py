"""Reading a document from end to end, a stretch at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...schemas.errors import InputError, unknown
from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import NO_FALLACY
from ..encoder import Encoder, find_weights, load_encoder
from .attribution import borrowed
from .hits import Judge, likeliest
from .results import Hit, Scan, Stretch
from .sentences import Sentence, split
from .thresholds import Thresholds, logit, read_thresholds, sigmoid
from .verdicts import Tally, fallacy_probabilities
from .windows import Window, pairs_worth_reading, read_windows

MAX_CHARACTERS = 200_000
_STRETCH_SENTENCES = 48
# A slogan or a caption persuades as a whole, so a text this short is also read in one piece.
_SHORT_CHARACTERS = 300
_STRATEGY_OF = {technique.id: s.id for s in STRATEGIES for technique in s.techniques}


def scan(text: str, sensitivity: str = "medium", *, weights: str | Path = "rhetoric") -> Scan:
    """The fallacies, the persuasion and the disinformation verdict of a document."""
    *_, last = scan_stretches(text, sensitivity, weights=weights)
    assert isinstance(last, Scan)
    return last


def scan_stretches(
    text: str, sensitivity: str = "medium", *, weights: str | Path = "rhetoric"
) -> Iterator[Stretch | Scan]:
    """Each stretch with its hits as soon as it is read, and at last the whole scan."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Check it in parts."
        )
    found = find_weights(weights)
    thresholds = read_thresholds(found.folder)
    if sensitivity not in thresholds.levels:
        raise unknown("sensitivity", sensitivity, thresholds.levels)
    yield from scan_with(load_encoder(found), thresholds, text, sensitivity)


def scan_with(
    encoder: Encoder, thresholds: Thresholds, text: str, sensitivity: str
) -> Iterator[Stretch | Scan]:
    """The scan itself, for thresholds that needn't be stored yet."""
    sentences, level = split(text), thresholds.levels[sensitivity]
    longer = thresholds.lengthening(len(sentences))
    judge = Judge(
        text,
        sentences,
        borrowed(text, sentences),
        fallacy=level.fallacy + thresholds.fallacy_slope * longer,
        technique=level.technique + thresholds.technique_slope * longer,
        pair_cost=thresholds.pair_cost,
    )
    hits: list[Hit] = []
    tally = Tally()
    suspects: list[Window] = []
    for places in _stretches(sentences):
        runs = [(i, i, judge.borrowed[i].unread) for i in places]
        singles = read_windows(encoder, text, sentences, runs)
        firsts = pairs_worth_reading(sentences, singles, thresholds.pair_gate, judge.fallacy)
        pairs = read_windows(encoder, text, sentences, [(i, i + 1, ()) for i in firsts])
        own = judge.own(encoder, [*singles, *pairs])
        tally.add_sentences(singles)
        tally.add_strategies(singles)
        fallacies = list(judge.fallacies(own))
        spans = {(hit.start, hit.end) for hit in fallacies}
        suspects += [window for window in own if window.span in spans or not spans]
        suspects = sorted(suspects, key=judge.margin)[-1:]
        new = sorted([*fallacies, *judge.techniques(own)], key=lambda hit: hit.start)
        hits += new
        yield Stretch(sentences[places[0]].start, sentences[places[-1]].end, tuple(new))
    if not tally.words:
        raise InputError("The text has no words to read. Give a sentence or more.")
    if len(sentences) > 1 and len(text) <= _SHORT_CHARACTERS:
        whole = (0, len(sentences) - 1, [span for part in judge.borrowed for span in part.unread])
        tally.add_strategies(read_windows(encoder, text, sentences, [whole]))

    shift = level.strategy_shift + thresholds.technique_slope * longer
    strategies = {
        id: sigmoid(logit(best) - thresholds.strategies[id] - shift)
        for id, best in tally.strategies.items()
    }
    for hit in hits:
        if hit.kind == "persuasion":
            id = _STRATEGY_OF[hit.label]
            strategies[id] = max(strategies[id], sigmoid(logit(hit.score) - judge.technique))
    suspect = suspects[0] if suspects else None
    disinformation = sigmoid(tally.disinformation_score(thresholds) - level.disinformation)
    yield Scan(
        hits=tuple(hits),
        sentences=len(sentences),
        fallacy=likeliest(suspect) if suspect and judge.margin(suspect) >= 0 else NO_FALLACY,
        fallacy_probabilities=(
            fallacy_probabilities(suspect, judge.margin(suspect)) if suspect else {NO_FALLACY: 1.0}
        ),
        strategies=tuple(id for id, score in strategies.items() if score >= 0.5),
        strategy_probabilities=strategies,
        disinformation=disinformation >= 0.5,
        disinformation_probability=disinformation,
        quotations_left_out=any(part.unread for part in judge.borrowed),
    )


def _stretches(sentences: Sequence[Sentence]) -> Iterator[range]:
    """Runs of sentences that end with a paragraph where they can, since no pair spans two."""
    first = 0
    for place in range(1, len(sentences) + 1):
        ends_turn = place < len(sentences) and sentences[place].turn != sentences[place - 1].turn
        if place == len(sentences) or place - first >= _STRETCH_SENTENCES * (1 if ends_turn else 3):
            yield range(first, place)
            first = place
