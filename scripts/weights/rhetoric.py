"""The mix for `rhetoric`: one encoder for fallacies, persuasion and disinformation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rhetograph.training import Row

from . import own, public
from .examples import SOUND, Example, draw, is_tuning
from .overlap import TestRows

_UNTIDY = 0.15
# These also set the thresholds, so a sixth of each is held out. Of the others it is a twelfth.
_CALIBRATING = ("ptc", "semeval2021_memes", "gum", "onestop")
_SOUND_SHARES = {"gum": 0.25, "onestop": 0.25, "ptc": 0.1, "written": 0.05, "starter": 0.05}
_COMMENTS = "reddit_sahai"
_IN_COMMENTS = {
    "ad_populum",
    "appeal_to_nature",
    "appeal_to_tradition",
    "appeal_to_worse_problems",
    "false_authority",
    "false_dilemma",
    "hasty_generalization",
    "slippery_slope",
}


def rows() -> Iterator[Row]:
    """A row for each head that an example teaches."""
    tested = TestRows("fallacy", "persuasion", "disinformation")
    for source in (*public.SOURCES, *own.SOURCES):
        for example in source():
            if not tested.overlap(example.text):
                held_out = is_tuning(example.group, halved=example.source not in _CALIBRATING)
                yield from _by_head(example if held_out else _varied(example), held_out)


def _share(source: str, labels: Sequence[str]) -> float:
    """What a row counts for in the fallacy head, beside one of the real comments.

    Plain examples outnumber those comments, and at full weight the head misses implied fallacies.
    They count for more where they are all that a label has. Chosen on dev rows, by the mean
    recall over the sources at one rate of false alarms.
    """
    if source == _COMMENTS:
        return 1.0
    if tuple(labels) == SOUND:
        return _SOUND_SHARES.get(source, 0.03)
    return 0.1 if _IN_COMMENTS.intersection(labels) else 0.5


def _varied(example: Example) -> Example:
    """Some rows of every source lose their capitals and last stop, so tidiness tells nothing."""
    if draw("untidy", example.text) < _UNTIDY:
        return replace(example, text=example.text.lower().rstrip("."))
    return example


def _by_head(example: Example, held_out: bool) -> Iterator[Row]:
    row = Row(example.text, held_out=held_out, weight=example.weight, source=example.source)
    if example.fallacy is not None:
        weight = example.weight * _share(example.source, example.fallacy)
        yield replace(row, head="fallacy", labels=example.fallacy, weight=weight)
    if example.techniques is not None:
        yield replace(row, head="persuasion", labels=example.techniques, unknown=example.unknown)
    if example.disinformation is not None:
        label = "disinformation" if example.disinformation else "not_flagged"
        yield replace(row, head="disinformation", labels=[label])
