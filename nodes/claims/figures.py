"""The numbers in a sentence, each with its unit and with words such as "over" or "about"."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

Bound = Literal["exact", "about", "above", "below"]
Key = TypeVar("Key", bound=str)

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_PLACES: dict[str, int] = {word: at for at, word in enumerate(_ORDINALS.split(), 1)}
_WORDS: dict[str, int] = {
    **{word: at for at, word in enumerate(_SMALL.split())},
    **{word: 10 * at for at, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "bn": 1e9,
    "trillion": 1e12,
}
_UNITS = {
    "percentage points": r"percent(?:age)? points?",
    "percent": r"%|per ?cent",
    "km/h": r"km/h|kph|kilomet(?:er|re)s (?:per|an) hour",
    "mph": r"mph|miles (?:per|an) hour",
    "km²": r"km2|km²|sq\.? km|square kilomet(?:er|re)s?",
    "mi²": r"sq\.? mi|square miles?",
    "m²": r"m2|m²|square met(?:er|re)s?",
    "km": r"km|kilomet(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "mm": r"mm|millimet(?:er|re)s?",
    "m": r"m|met(?:er|re)s?",
    "miles": r"mi|miles?",
    "feet": r"ft|foot|feet",
    "inches": r"inch(?:es)?",
    "kg": r"kg|kilo(?:gram)?s?",
    "mg": r"mg|milligrams?",
    "µg": r"[µμ]g|mcg|micrograms?",
    "g": r"g|grams?",
    "tonnes": r"ton(?:ne)?s?",
    "ml": r"ml|millilit(?:er|re)s?",
    "litres": r"l|lit(?:er|re)s?",
    "°C": r"° ?c|(?:degrees? )?(?:celsius|centigrade)|degrees? c",
    "°F": r"° ?f|(?:degrees? )?fahrenheit|degrees? f",
    "$": r"(?:us )?dollars?|usd",
    "£": r"pounds?|gbp|lbs?",
    "€": r"euros?|eur",
    "centuries": r"centur(?:y|ies)",
    "BC": r"bce?",
    **{
        f"{p[0]}{u[0]}": f"{p[0]}{u[0]}|{p}{u}s?"
        for p in ("kilo", "mega", "giga", "tera")
        for u in ("watt", "byte")
    },
    **{
        f"{unit}s": f"{unit}s?"
        for unit in "second minute hour day week month year decade acre hectare yard gallon ounce".split()  # noqa: E501, SIM905
    },
}
_BOUNDS: dict[Bound, str] = {
    "above": r"(?:more|greater|higher|longer|older) than|over|above|at least|exceed\w*|after",
    "below": r"(?:less|fewer|lower|shorter|younger) than|under|below|at most|up to|before",
    "about": r"about|around|roughly|approximately|nearly|almost|some|close to",
}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_FIGURE = re.compile(
    rf"(?:\b(?P<bound>{'|'.join(_BOUNDS.values())}) )?(?P<minus>(?<![\w%°])[-−]|\bminus )?"
    r"(?P<money>[$£€])?(?:(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)"
    r"(?P<suffix>(?:st|nd|rd|th|'?s)\b)?"
    rf"|\b(?P<words>(?:{_WORD}|an?(?= (?:{_SCALE})))(?:[ -](?:and (?=\w+ty\b)|(?=\w))(?:{_WORD}|{_SCALE}))*)\b"  # noqa: E501
    rf"|\b(?P<ordinal>{'|'.join(_PLACES)})\b)"
    rf"(?: ?(?P<scale>{_SCALE})\b)?(?:[ -]?(?P<unit>{'|'.join(_UNITS.values())})(?!\w))?"
    r"(?: (?:a|an|per|each|every) (?P<per>second|minute|hour|day|week|month|year)\b)?",
    re.IGNORECASE,
)
_ROUGHLY = 0.1


class Figure(NamedTuple):
    words: str
    value: float
    unit: str | None
    per: str | None
    bound: Bound
    # A year, a decade such as "1960s", a place such as "third", or an amount.
    kind: Literal["year", "decade", "ordinal", "amount"]

    def follows_from(self, other: "Figure") -> bool:
        """Whether a source that gives `other` bears this figure out."""
        if any(a and b and a != b for a, b in ((self.unit, other.unit), (self.per, other.per))):
            return False
        if {self.bound, other.bound} == {"above", "below"}:
            return False
        if self.value == other.value:
            return True
        if self.kind == "decade":
            span = 100 if self.value % 100 == 0 else 10
            return other.kind in ("year", "decade") and 0 <= other.value - self.value < span
        if (self.kind, self.unit, other.kind) == ("ordinal", "centuries", "year"):
            return other.value // 100 + 1 == self.value
        if self.kind != other.kind or self.unit != other.unit:
            return False
        if self.bound == "about":
            slack = 2 if self.kind == "year" else _ROUGHLY * abs(self.value)
            return abs(other.value - self.value) <= slack
        return self.bound == ("above" if other.value > self.value else "below")


def figures(text: str) -> list[Figure]:
    """Every figure. A bare "one" is left out, since it is mostly a pronoun."""
    found = (_figure(match) for match in _FIGURE.finditer(" ".join(text.split())))
    return [each for each in found if each.words.lower() != "one"]


def _figure(match: re.Match[str]) -> Figure:
    digits, suffix = match["digits"], (match["suffix"] or "").lower()
    if match["ordinal"]:
        value = float(_PLACES[match["ordinal"].lower()])
    else:
        value = float(digits.replace(",", "")) if digits else _spelled(match["words"].lower())
    unit, scale = _key(_UNITS, match["unit"]), _SCALES.get((match["scale"] or "").lower(), 1)
    if match["money"]:
        unit, scale = match["money"], 1e6 if unit == "m" else scale
    value = round(value * scale * (-1 if match["minus"] else 1), 9)
    bound = _key(_BOUNDS, match["bound"]) or "exact"
    dated = bool(digits and re.fullmatch(r"1\d{3}|20\d\d", digits)) and not unit and scale == 1
    kind = "amount"
    if match["ordinal"] or suffix in ("st", "nd", "rd", "th"):
        kind = "ordinal"
    elif dated:
        kind = "decade" if suffix else "year"
    return Figure(match[0], value, unit, match["per"] and match["per"].lower(), bound, kind)


def _spelled(words: str) -> float:
    total = part = 0.0
    for word in re.split(r"[ -]", words):
        if word in ("hundred", "dozen"):
            part = (part or 1) * _SCALES[word]
        elif word in _SCALES:
            total, part = total + (part or 1) * _SCALES[word], 0
        else:
            part += _WORDS.get(word, 0)
    return total + part


def _key(patterns: Mapping[Key, str], words: str | None) -> Key | None:
    return next((k for k, p in patterns.items() if re.fullmatch(p, words or "", re.I)), None)
