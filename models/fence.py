"""Marking a user's text off as data in a prompt."""

import re
from collections.abc import Sequence

_OPENING = re.compile(r"^<[a-z_]+(?:-\d+)?>$", re.MULTILINE)


def fenced(text: str, tag: str) -> str:
    """`text`, unchanged, between tags that it doesn't contain and so can't close."""
    name = _unused(tag, text)
    return f"<{name}>\n{text}\n</{name}>"


def marked(text: str, parts: Sequence[str]) -> tuple[str, str]:
    """A tag that `text` doesn't contain, and `text` with it around each part's first occurrence."""
    name, spans = _unused("focus", text), list[list[int]]()
    for start, end in sorted((at := text.index(part), at + len(part)) for part in parts):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    for start, end in reversed(spans):
        text = f"{text[:start]}<{name}>{text[start:end]}</{name}>{text[end:]}"
    return name, text


def _unused(tag: str, text: str) -> str:
    taken = set(re.findall(rf"<\s*/?\s*({tag}(?:-\d+)?)", text.lower()))
    name, number = tag, 1
    while name in taken:
        number += 1
        name = f"{tag}-{number}"
    return name


def fixed_part(prompt: str) -> str:
    """What stands before the first fenced text: the part that no user wrote."""
    opening = _OPENING.search(prompt)
    return prompt[: opening.start()] if opening else ""
