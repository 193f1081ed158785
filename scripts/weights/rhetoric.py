"""The mix for `rhetoric`: one encoder for fallacies, persuasion and disinformation."""

from collections.abc import Iterator
from dataclasses import replace

from rhetograph.training import Row

from . import own, public
from .examples import Example, draw, is_tuning
from .overlap import TestRows

# Every look at the held-out rows costs time, and the thresholds are measured apart from them.
_LOOKED_AT = 0.6
_UNTIDY = 0.15


def rows() -> Iterator[Row]:
    """A row for each head that an example teaches."""
    tested = TestRows("fallacy", "persuasion", "disinformation")
    for source in (*public.SOURCES, *own.SOURCES):
        for example in source():
            if tested.overlap(example.text):
                continue
            if not is_tuning(example.group):
                yield from _by_head(_varied(example), held_out=False)
            elif draw("look", example.text) < _LOOKED_AT:
                yield from _by_head(example, held_out=True)


def _varied(example: Example) -> Example:
    """Some rows of every source lose their capitals and last stop, so tidiness tells nothing."""
    if draw("untidy", example.text) < _UNTIDY:
        return replace(example, text=example.text.lower().rstrip("."))
    return example


def _by_head(example: Example, held_out: bool) -> Iterator[Row]:
    row = Row(example.text, held_out=held_out, weight=example.weight, source=example.source)
    if example.fallacy is not None:
        yield replace(row, head="fallacy", labels=example.fallacy)
    if example.techniques is not None:
        yield replace(row, head="persuasion", labels=example.techniques, unknown=example.unknown)
    if example.disinformation is not None:
        label = "disinformation" if example.disinformation else "not_flagged"
        yield replace(row, head="disinformation", labels=[label])
