"""A passage cut into what can be cited: sentences, each with what it needs to be understood."""

import re
from collections.abc import Iterator

from ...classifiers.scanning.sentences import split
from ...readers.text.passages import Span
from .state import Excerpt, Passage
from .voices import Repeated, debunks, gives_orders, repeated

_LEANS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these|that|those)\b", re.I)
_LABEL = re.compile(r"[^\n.!?]{1,60}: +")
_HEADING_CHARACTERS = 200


def excerpts_of(passage: Passage) -> Iterator[Excerpt]:
    """Each sentence that the page stands by or rates, and each two that follow one another."""
    text = passage["text"]
    spans = _sentences(text)
    start, end = passage.get("start", 0), passage.get("end", len(text))
    voices = [_voice(passage, spans, at) for at in range(len(spans))]

    def excerpt(first: int, last: int) -> Excerpt:
        return Excerpt(
            quote=text[spans[first][0] : spans[last][1]],
            source=passage["source"],
            title=passage.get("title"),
            date=passage.get("date"),
        )

    for at, (span, voice) in enumerate(zip(spans, voices, strict=True)):
        if span[1] <= start or span[0] >= end:
            continue
        if voice and voice.rating is not None and voice.statement:
            whole = excerpt(at - voice.before, at + voice.after)
            yield {**whole, "rated": voice.statement, "rating": voice.rating}
        elif not voice:
            follows = at > 0 and not voices[at - 1] and _adjoin(text, spans[at - 1], span)
            if not (follows and _LEANS_BACK.match(text, span[0])):
                yield excerpt(at, at)
            if follows:
                yield excerpt(at - 1, at)


def _sentences(text: str) -> list[Span]:
    """With the label before a sentence, such as "Myth:", which `split` takes for a speaker."""
    spans: list[Span] = []
    for start, end, _ in split(text):
        line = text.rfind("\n", 0, start) + 1
        labelled = (not spans or spans[-1][1] <= line) and _LABEL.fullmatch(text, line, start)
        spans.append((line if labelled else start, end))
    return spans


def _voice(passage: Passage, spans: list[Span], at: int) -> Repeated | None:
    text = passage["text"]
    before, sentence, *after = (
        " ".join(text[start:end].split()) for start, end in [(0, 0), *spans][at : at + 6]
    )
    # An order is never weighed, and so it can't rate its neighbour either.
    if gives_orders(sentence):
        return Repeated(sentence)
    orders = (place for place, each in enumerate(after) if gives_orders(each))
    if voice := repeated(before, sentence, after[: next(orders, None)]):
        return voice
    start, end = spans[at]
    # A sentence that goes on with a myth, in the same paragraph, is part of that myth.
    if (
        at
        and _adjoin(text, spans[at - 1], spans[at])
        and re.match(r"\W*(?:myth|claim):", before, re.I)
    ):
        return None if _answers(sentence, text[spans[at - 1][1] : start]) else Repeated(sentence)
    if passage.get("cut_off") and (
        debunks(passage.get("title")) or sentence.endswith(("…", "..."))
    ):
        return Repeated(sentence)
    opens = not at or "\n" in text[spans[at - 1][1] : start]
    longest = _HEADING_CHARACTERS // 3 if sentence.endswith(".") else _HEADING_CHARACTERS
    alone = opens and text[end : end + 1] in ("\n", "") and end - start < longest
    if alone and debunks(passage.get("title")) and not _answers(sentence, ""):
        return Repeated(sentence)
    return None


def _answers(sentence: str, gap: str) -> bool:
    return "\n" in gap or bool(re.match(r"\W*(?:in |the )?(?:fact|reality|truth)", sentence, re.I))


def _adjoin(text: str, first: Span, second: Span) -> bool:
    return text.count("\n", first[1], second[0]) < 2
