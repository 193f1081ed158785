"""The stance mix. Every source has neutral rows, and every form of subject has every label."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rhetograph.evals.datasets import Item, load_dataset
from rhetograph.training import Row

from .examples import draw, some
from .overlap import TestRows

NEUTRAL = "no_argument"
_OPPOSITE = {"for": "against", "against": "for", NEUTRAL: NEUTRAL}
_ENDING = "ban|abolish|abandon|prohibit|end|eliminate|close|cancel|restrict|stop|oppose"
_BACKING = "legalize|subsidize|adopt|introduce|promote|support|embrace|accept|implement"
_ACTION = re.compile(rf"We should (?:({_ENDING})|{_BACKING}) (?:the use of |the )?(.+)")
_PASSIVE = re.compile(
    r"(.+) should be (?:(banned|abolished|prohibited)|allowed|legali[sz]ed|mandatory|compulsory)\.?"
)
# Most sentences of a page on a topic argue nothing, and reading all that iam has would take long.
_NEUTRAL_WEIGHT = 2.5
_HELD_OUT = 200


def rows() -> Iterator[Row]:
    """The rows to train on, and some from the dev splits to stop by."""
    tested = TestRows("stance")
    return (row for row in _rows() if len(row.text) < 400 and not tested.overlap(row.text))


def _rows() -> Iterator[Row]:
    for name, count, strays in (("perspectrum", 1700, 150), ("argkp", 400, 50)):
        items = some(load_dataset(name, "train"), count + strays)
        for item in items[:count]:
            yield _varied(name, item.text, item.inputs["thesis"], item.labels[0])
        # An argument about something else takes no side, however much it argues.
        for item, other in zip(items[count:], items, strict=False):
            if not _words(item.inputs["thesis"]) & _words(other.inputs["thesis"]):
                yield _varied(name, item.text, other.inputs["thesis"], NEUTRAL)
        yield from (_held_out(name, item) for item in some(load_dataset(name, "dev"), _HELD_OUT))
    yield from _iam()


def _iam() -> Iterator[Row]:
    """Only its dev split has neutral rows. Its claims come too, or the topic would tell."""
    dev = load_dataset("iam", "dev").items
    apart = set(some({item.inputs["thesis"] for item in dev}, 10))
    taught = [item for item in dev if item.inputs["thesis"] not in apart]
    claims = [item for item in taught if item.labels != (NEUTRAL,)]
    for item in [*claims, *some(load_dataset("iam", "train"), 600)]:
        yield _varied("iam", item.text, item.inputs["thesis"], item.labels[0])
    for item in some((item for item in taught if item.labels == (NEUTRAL,)), 2200):
        row = _varied("iam", item.text, item.inputs["thesis"], NEUTRAL)
        yield replace(row, weight=_NEUTRAL_WEIGHT)
    yield from (
        _held_out("iam", x) for x in some((x for x in dev if x.inputs["thesis"] in apart), 600)
    )


def _held_out(source: str, item: Item) -> Row:
    subject = item.inputs["thesis"]
    return Row(item.text, "stance", item.labels, thesis=subject, held_out=True, source=source)


def _varied(source: str, text: str, subject: str, label: str) -> Row:
    """The row with its subject as published, as a thesis, or as a bare topic."""
    text = re.sub(r"\s*\[ref\]", "", text) if len(text) % 2 else text
    form = draw(text, subject)
    thesis = re.sub(r"^Should (?:we|you|I) (.+?)\??$", r"We should \1", subject)
    thesis = re.sub(r"^Should (.+?) be (.+?)\??$", r"\1 should be \2", thesis)
    if form < 0.4 and (action := _ACTION.fullmatch(thesis)):
        subject, label = action[2], _OPPOSITE[label] if action[1] else label
    elif form < 0.4 and (passive := _PASSIVE.fullmatch(thesis)):
        subject, label = passive[1].lower(), _OPPOSITE[label] if passive[2] else label
    elif form < 0.6:
        subject = thesis[0].upper() + thesis[1:]
    return Row(text, "stance", [label], thesis=subject, held_out=False, source=source)


def _words(thesis: str) -> set[str]:
    return set(re.findall(r"[a-z]{5,}", thesis.lower())) - {"should"}
