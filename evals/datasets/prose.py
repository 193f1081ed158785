"""Loaders of ordinary prose. Nobody labelled it for fallacies, so it measures false alarms."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path

from ...schemas.taxonomy import NO_FALLACY
from .files import read_text
from .items import Item, in_half

_SENTENCE = re.compile(r"^<s[ >].*?^</s>", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(r"^([^<\t\n][^\t\n]*)\t([^\t\n]+)", re.MULTILINE)
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)


def gum(folder: Path, split: str) -> Iterator[Item]:
    for file in sorted(folder.glob("GUM_*.xml")):
        if in_half(file.stem, split):
            columns = {"genre": file.stem.split("_")[1], "document": file.stem}
            for sentence in _SENTENCE.findall(read_text(file)):
                yield Item({"text": _untokenised(sentence)}, (NO_FALLACY,), columns)


def onestop(folder: Path, split: str) -> Iterator[Item]:
    pairs = [pair.strip() for pair in read_text(folder / "ADV-INT.txt").split("*******")]
    originals = [pair.splitlines()[0].strip() for pair in pairs if pair]
    # The file marks no articles but keeps their order, so one cut divides at most one of them.
    middle = len(originals) // 2
    for text in {"all": originals, "dev": originals[:middle], "test": originals[middle:]}[split]:
        yield Item({"text": text}, (NO_FALLACY,))


def _untokenised(sentence: str) -> str:
    """The sentence with ordinary spacing, which its tokens and their Penn tags imply."""
    text, attached = "", True
    for token, tag in _TOKEN.findall(sentence):
        closes = tag in ("''", "POS", "HYPH") or _NO_SPACE_BEFORE.fullmatch(token)
        text += ("" if attached or closes else " ") + unescape(token)
        attached = tag in ("``", "HYPH") or token in ("(", "[", "$", "£")
    return text
