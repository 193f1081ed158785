"""Naming a fallacy by fixed templates of argument schemes, whose slots the text must fill."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

from ..retrieval.index.masking import content_stems
from ..schemas.taxonomy import Taxonomy

# In characters. It also keeps the search linear in the length of the text.
_LONGEST_SLOT = 200
_SLOT = re.compile(r"\[([^\]]+)\]")
_WRITTEN_OUT = (
    (r"\b(?:can't|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"\blet's\b", "let us"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'m\b", " am"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"'d\b", " would"),
    (r"\b(he|she|it|that|there|who|what|everyone|everybody)'s\b", r"\1 is"),
    (r"\b(dr|mrs?|ms|prof)\.", r"\1"),
)


@dataclass(frozen=True)
class Template:
    """Cues with a slot between each two. `slots` has one more at each end, which may be None."""

    label: str
    text: str
    cues: tuple[re.Pattern[str], ...]
    slots: tuple[str | None, ...]
    # Its fixed words, and two for each slot that recurs. The most demanding match wins.
    demands: int

    def fits(self, words: str) -> bool:
        """Whether some stretch of these `_words` has the cues in order, and fills the slots."""
        return any(self._agree(self._fills(words, first)) for first in self.cues[0].finditer(words))

    def _fills(self, words: str, first: re.Match[str]) -> list[str]:
        """What stands around the cues, each taken where it next occurs. Empty if one is missing."""
        before = words[max(0, first.start() - _LONGEST_SLOT) : first.start()]
        fills, end = [before.rstrip(" .,").rpartition(".")[2]], first.end()
        for cue in self.cues[1:]:
            if not (found := cue.search(words, end + 1, end + _LONGEST_SLOT)):
                return []
            fills.append(words[end : found.start()])
            end = found.end()
        return [*fills, words[end : end + _LONGEST_SLOT].lstrip(" .,").partition(".")[0]]

    def _agree(self, fills: Sequence[str]) -> bool:
        named = [(slot, fill) for slot, fill in zip(self.slots, fills, strict=False) if slot]
        return (
            bool(fills)
            and all(fill.strip(" .,") for _, fill in named)
            and all(_alike(a, b) for (x, a), (y, b) in combinations(named, 2) if x == y)
        )


def templates_of(taxonomy: Taxonomy) -> dict[str, list[Template]]:
    """The templates under the label that each counts as."""
    found: dict[str, list[Template]] = {}
    for template in _templates():
        if label := taxonomy.covering(template.label):
            found.setdefault(label, []).append(template)
    return found


def matches(text: str, taxonomy: Taxonomy) -> list[tuple[str, Template]]:
    """The templates that the text fits, each with its label, the most demanding first."""
    words = _words(text)
    fitting = [(x, t) for x, each in templates_of(taxonomy).items() for t in each if t.fits(words)]
    return sorted(fitting, key=lambda match: -match[1].demands)


def _words(text: str) -> str:
    """Lower-case words, commas and a full stop for each sentence's end, with a space after each."""
    text = text.casefold().replace("’", "'")
    for short, long in _WRITTEN_OUT:
        text = re.sub(short, long, text)
    tokens = re.findall(r"\w+|[%,]|[.!?;]+", text)
    return " " + "".join(". " if token[0] in ".!?;" else f"{token} " for token in tokens)


def _alike(one: str, other: str) -> bool:
    first, second = content_stems(one), content_stems(other)
    return 2 * len(first & second) >= max(1, min(len(first), len(second)))


@cache
def _templates() -> tuple[Template, ...]:
    file = tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))
    listed = file["templates"].items()
    return tuple(_read(label, text, file["variants"]) for label, texts in listed for text in texts)


def _read(label: str, text: str, variants: Mapping[str, list[str]]) -> Template:
    pieces = _SLOT.split(text.rstrip(".?"))
    cues = [list(_cue(piece, variants)) for piece in pieces[::2]]
    slots: list[str | None] = [*pieces[1::2]]
    slots = [None] * bool(cues[0]) + slots + [None] * bool(cues[-1])
    fixed = len(re.findall(r"<[^>]+>|\w+", _SLOT.sub("", text)))
    return Template(
        label,
        re.sub(r"[<>]|… ", "", text),
        tuple(re.compile("(?<= )" + "(?:, )?".join(cue)) for cue in cues if cue),
        tuple(slots),
        demands=fixed + 2 * (len(pieces[1::2]) - len(set(pieces[1::2]))),
    )


def _cue(piece: str, variants: Mapping[str, list[str]]) -> Iterator[str]:
    """A regular expression for each word of a cue. A comma counts only where it stands alone."""
    for token in re.findall(r"<[^>]+>|\w+|[.…]", piece.casefold()) or re.findall(",", piece):
        if token == "…":
            yield r"(?:\w+ ){0,3}?"
        else:
            phrase = token.strip("<>")
            forms = [phrase, *(variants[phrase] if phrase != token else ())]
            yield f"(?:{'|'.join(re.escape(_words(form)[1:]) for form in forms)})"
