"""Marking a user's text off as data in a prompt."""

import re

_OPENING = re.compile(r"^<[a-z_]+(?:-\d+)?>$", re.MULTILINE)


def fenced(text: str, tag: str) -> str:
    """`text`, unchanged, between tags that it doesn't contain and so can't close."""
    taken = set(re.findall(rf"<\s*/?\s*({tag}(?:-\d+)?)", text.lower()))
    name, number = tag, 1
    while name in taken:
        number += 1
        name = f"{tag}-{number}"
    return f"<{name}>\n{text}\n</{name}>"


def fixed_part(prompt: str) -> str:
    """What stands before the first fenced text: the part that no user wrote."""
    opening = _OPENING.search(prompt)
    return prompt[: opening.start()] if opening else ""
