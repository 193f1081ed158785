"""Rows cut from the public sets' train and dev splits. Each source gives both sides of a label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rhetograph.classifiers.scanning.wording import readable
from rhetograph.evals.datasets import Item, load_dataset

from .examples import SOUND, Example, covering, doubles, draw, sets_thresholds, singles, some

SOBER, SLANTED = 0.15, 0.35
NOT_IN_PTC = (
    "appeal_to_hypocrisy",
    "questioning_the_reputation",
    "appeal_to_values",
    "consequential_oversimplification",
    "appeal_to_time",
)
_PTC_FALLACIES = {
    "false_dilemma": ("false_dilemma",),
    "guilt_by_association": ("guilt_by_association",),
    "whataboutism": ("tu_quoque", "red_herring", "appeal_to_worse_problems"),
    "appeal_to_popularity": ("ad_populum",),
    "straw_man": ("straw_man",),
}
# Several of logic's classes hide finer ones of `general`, and any of those is right.
_LOGIC = {
    "hasty_generalization": ("hasty_generalization", "slippery_slope"),
    "false_authority": ("false_authority", "appeal_to_tradition", "appeal_to_nature"),
    "deductive_fallacy": ("affirming_the_consequent", "false_analogy"),
    "ad_hominem": ("ad_hominem", "tu_quoque", "guilt_by_association"),
    "red_herring": ("red_herring", "appeal_to_worse_problems"),
}
_QUIZ = re.compile(
    r"fallac|example of|\b(?:an?|the) (?:argument|arguer|speaker|writer|opponent|premise)s?\b"
    r"|occurs when|^when |\b[XYAB]\b.*\b[XYAB]\b|^[a-z]",
)
_YOU = re.compile(r"\b(?:you|your|you're|u|op)\b", re.IGNORECASE)


def _text(item: Item) -> str:
    return item.text


def reddit() -> Iterator[Example]:
    for item in load_dataset("reddit_sahai", "dev"):
        kind, text = item.columns["kind"], item.text
        if kind == "fallacious":
            whole = covering(text, item.spans[0].start, item.spans[-1].end)
            apart = [covering(text, span.start, span.end) for span in item.spans]
            parts = [whole] if len(whole) < 450 else list(dict.fromkeys(apart))
            if len(singles(whole)) == 1:
                # With a neighbour too, as the scanner may read it.
                parts += some((pair for pair in doubles(text) if whole in pair), 1)
            for part in parts:
                yield Example("reddit_sahai", part, item.labels, group=text, weight=3 / len(parts))
        elif kind == "sampled" and not sets_thresholds(text):
            # Fallacies stand in longer sentences than most, and length must not give them away.
            longest = sorted(singles(text), key=len)[::-1]
            parts = [*longest[:1], *(x for x in longest[1:3] if len(x) > 60)]
            for part in [*parts, *some(doubles(text), draw(text) < 0.7)]:
                # Some also teach that heated chat isn't disinformation.
                false = False if draw("chat", text) < 0.4 else None
                yield Example("reddit_sahai", part, SOUND, disinformation=false, group=text)
        elif kind == "cleared" and len(readable(text)) < 260:
            # Each was cleared of one fallacy only, so it counts for less.
            yield Example("reddit_sahai", readable(text), SOUND, group=text, weight=0.4)


def change_my_view() -> Iterator[Example]:
    for item in load_dataset("cmv_adhominem", "dev"):
        own = re.sub(r"(?m)^\s*(?:>|&gt;).*", "", item.text)
        found = singles(own)
        if item.labels == SOUND:
            # A civil sentence that speaks to the other person too, so that "you" tells nothing.
            parts = [*some(filter(_YOU.search, found), 1), *some(found, 1)]
            for part in [*dict.fromkeys(parts), *some(doubles(own), draw(own) < 0.3)]:
                yield Example("cmv_adhominem", part, SOUND, group=item.text)
        elif 0 < len(found) <= 3 and len(own) < 300:
            yield Example("cmv_adhominem", readable(own), item.labels, group=item.text)


def argotario() -> Iterator[Example]:
    for item in load_dataset("argotario", "train"):
        # Whether an answer is a red herring shows only beside its question.
        if item.labels != ("red_herring",):
            answer = readable(item.text.partition("\nB:")[2])
            yield Example("argotario", answer, item.labels, group=answer, weight=0.6)


def logic() -> Iterator[Example]:
    for item in load_dataset("logic", "train"):
        label, text = item.labels[0], readable(item.text).replace('"', "")
        if label != "intentional_fallacy" and len(text) < 260 and not _QUIZ.search(text):
            yield Example("logic", text, _LOGIC.get(label, (label,)), group=text, weight=0.5)


def debates() -> Iterator[Example]:
    items = load_dataset("elecdeb", "train").items
    marked = " ".join(part for item in items for part in item.inputs["focus"])
    for item in items:
        # Its appeals to emotion and to authority include any warm word and any citation.
        if item.labels[0] in ("ad_hominem", "false_causality", "slippery_slope"):
            start = item.text.index(part := item.inputs["focus"][0])
            text = covering(item.text, start, start + len(part))
            yield Example("elecdeb", text, item.labels, group=text)
    parts = {part for item in items for part in _around(item)}
    for part in some((part for part in parts if part[:-1] not in marked), 450):
        yield Example("elecdeb", part, SOUND, group=part)


def _around(item: Item) -> list[str]:
    return [s for s in singles(item.text) if not any(f[:30] in s for f in item.inputs["focus"])]


def news() -> Iterator[Example]:
    items = load_dataset("ptc_sentences", "dev").items
    shares = marked_shares(items)
    for item in items:
        used = tuple(dict.fromkeys(span.label for span in item.spans))
        fallacy = next((_PTC_FALLACIES[x] for x in used if x in _PTC_FALLACIES), None)
        # No set of news articles that may be trained on is labelled for disinformation. The
        # propaganda of the most propagandistic articles stands in, against the soberest ones.
        share = shares[item.columns["document"]]
        slanted = True if used and share >= SLANTED else False if share < SOBER else None
        yield Example(
            "ptc",
            readable(item.text),
            fallacy if used else SOUND,
            used,
            NOT_IN_PTC if used else (),
            slanted,
            item.columns["document"],
        )


def marked_shares(sentences: Sequence[Item]) -> dict[str, float]:
    """For each article of ptc, the share of its sentences that hold a technique."""
    sizes = Counter(item.columns["document"] for item in sentences)
    marked = Counter(item.columns["document"] for item in sentences if item.spans)
    return {document: marked[document] / size for document, size in sizes.items()}


def memes() -> Iterator[Example]:
    for item in load_dataset("semeval2021_memes", "train"):
        used = tuple(filter(None, item.columns["techniques"].split(",")))
        unknown = ("appeal_to_hypocrisy", "consequential_oversimplification", "appeal_to_time")
        yield Example(
            "semeval2021_memes",
            readable(item.text),
            None,
            used,
            unknown,
            group=item.text,
            weight=1.5,
        )


def prose() -> Iterator[Example]:
    for name, count in (("gum", 1300), ("onestop", 700)):
        items = load_dataset(name, "dev").items
        places = {item.id: place for place, item in enumerate(items)}
        for item in some(items, count, _text):
            place, text = places[item.id], item.text
            if place % 6 == 0 and place + 1 < len(items):
                text += " " + items[place + 1].text
            if not sets_thresholds(group := document(item, place)):
                yield Example(name, readable(text), SOUND, (), disinformation=False, group=group)


def document(item: Item, place: int) -> str:
    """The document of a sentence of plain prose. onestop marks none, but keeps their order."""
    return item.columns.get("document", f"onestop {place // 30}")


def arguments() -> Iterator[Example]:
    """Ordinary reasons for and against, so that arguing alone isn't taken for a fallacy."""
    for name, count in (("iam", 350), ("perspectrum", 250)):
        for item in some(load_dataset(name, "train"), count, _text):
            yield Example(name, readable(item.text), SOUND, group=item.inputs["thesis"])


def tweets() -> Iterator[Example]:
    items = {readable(item.text): item for item in load_dataset("ectf", "train")}
    for text in some(items, 800):
        false = items[text].labels == ("disinformation",)
        yield Example("ectf", text, None if false else SOUND, disinformation=false, group=text)


SOURCES = (reddit, change_my_view, argotario, logic, debates, news, memes, prose, arguments, tweets)
