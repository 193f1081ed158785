"""What words in a chat refer to: a fallacy or technique by name, a finding by number."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...schemas.persuasion import STRATEGIES
from ...schemas.taxonomy import BUILT_IN, NO_FALLACY, Taxonomy, taxonomy_named
from .thread import Thread

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_NUMBERED = re.compile(
    rf"\b(?:the ({'|'.join(_ORDINALS)}|last)|(\d\d?)(?:st|nd|rd|th))"
    r"(?= (?:one|finding|fallacy|technique|point|quote|item|is|an?)\b|\W*$)"
    r"|(?:\b(?:finding|number|item|point|no\.) |#)(\d\d?)\b",
    re.I,
)
# Most aliases are everyday words, such as "tradition", in which a sentence reports no finding.
_TECHNICAL = re.compile(
    r"appeal to|fallacy|\bad |false |bandwagon|post hoc|begging|circular|generali|straw", re.I
)
_EVERYDAY_NAMES = ("Repetition", "Slogans")


@dataclass(frozen=True)
class Term:
    """A fallacy or technique, under all its names."""

    name: str
    spelling: re.Pattern[str]
    # It and its wider and finer kinds: an ad hominem may fairly be called name-calling.
    kin: re.Pattern[str]


@lru_cache(maxsize=16)
def _terms_of(taxonomy: Taxonomy) -> tuple[Term, ...]:
    """Every term that an answer could report: the taxonomy's, the built-in ones, the techniques."""
    labels = [x for each in (taxonomy, *map(taxonomy_named, BUILT_IN)) for x in each.labels]
    entries = [(x.id, x.name, x.aliases, x.includes) for x in labels if x.id != NO_FALLACY]
    entries += [(t.id, t.name, (), ()) for strategy in STRATEGIES for t in strategy.techniques]
    names: dict[str, list[str]] = {}
    kin: dict[str, set[str]] = {}
    for id, name, aliases, includes in entries:
        if id not in names:
            names[id] = [name, *filter(_TECHNICAL.search, aliases)]
            kin.setdefault(id, set()).update([id, *includes])
            for finer in includes:
                kin.setdefault(finer, set()).add(id)
    return tuple(
        Term(own[0], _any_of(own), _any_of([n for k in kin[id] for n in names.get(k, ())]))
        for id, own in names.items()
        if own[0] not in _EVERYDAY_NAMES
    )


def unreported(words: str, findings: str, taxonomy: Taxonomy) -> list[tuple[Term, re.Match[str]]]:
    """The terms in `words` that `findings` doesn't hold, each with its place."""
    terms = _terms_of(taxonomy)  # pyright: ignore[reportArgumentType]
    found = [(t, place) for t in terms for place in t.spelling.finditer(words)]
    # One name may belong to several terms, and any of them supports it.
    supported = [place.span() for term, place in found if term.kin.search(findings)]
    return [
        (term, place)
        for term, place in found
        if not any(start < place.end() and place.start() < end for start, end in supported)
    ]


def reported(words: str, findings: str, taxonomy: Taxonomy) -> list[re.Match[str]]:
    """The places in `words` of the terms that name one of the numbered `findings`."""
    names = "\n".join(re.findall(r"^\d+\. ([^(:.\n]+)", findings, re.M))
    terms = _terms_of(taxonomy)  # pyright: ignore[reportArgumentType]
    spellings = [term.spelling for term in terms if term.spelling.search(names)]
    for label in taxonomy.labels:
        phrases = [alias for alias in label.aliases if " " in alias]
        spellings += [_any_of(phrases)] if phrases and label.name in names else []
    return [place for spelling in spellings for place in spelling.finditer(words)]


def number_meant(thread: Thread) -> int | None:
    """The number of the finding that a follow-up such as "the second one" points at."""
    if thread.analysed in (None, thread.now):
        return None
    found = _NUMBERED.search(thread.now.request)
    if not found:
        return None
    word = (found[1] or "").lower()
    if word == "last":
        return len(_numbered(thread)) or None
    return _ORDINALS.index(word) + 1 if word else int(found[2] or found[3])


def finding_meant(thread: Thread) -> str | None:
    """That finding, as it was listed."""
    return _numbered(thread).get(number_meant(thread) or 0)


def _numbered(thread: Thread) -> dict[int, str]:
    lines = re.finditer(r"^(\d+)\. .+", thread.findings, re.M)
    return {int(line[1]): line[0] for line in reversed(list(lines))}


def _any_of(names: list[str]) -> re.Pattern[str]:
    spelled = (r"[\W_]?".join(re.findall(r"\w+", name)) for name in names)
    either = re.sub("i[sz]a", "i[sz]a", "|".join(sorted(spelled, key=len, reverse=True)))
    return re.compile(rf"\b(?:{either})s?\b", re.I)
