"""Label probabilities from the token log-probabilities that a server gives."""

import math
import re
from typing import Any

from ..form import Choice
from .labels import Mention


def label_probabilities(
    reply: str, answer: Mention, logprobs: list[Any], choices: tuple[Choice, ...]
) -> dict[str, float] | None:
    """The probability of the answer's own tokens, and of the labels that rival tokens begin.

    A rival token that could begin several labels counts for none, so the sum may be under 1.
    None if the tokens don't spell the reply, or hold no real figures.
    """
    try:
        return _along(reply, answer, logprobs, choices)
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def _along(
    reply: str, answer: Mention, logprobs: list[Any], choices: tuple[Choice, ...]
) -> dict[str, float] | None:
    # Bytes, since a token may hold part of a character.
    pieces = [_bytes(entry) for entry in logprobs]
    spelled = b"".join(pieces)
    # The tokens may also cover reasoning or white space that the server took out of the reply.
    shift = spelled.rfind(reply.strip().encode())
    if shift < 0 or answer.start == answer.end:
        return None
    start = shift + len(reply[: answer.start].lstrip().encode())
    end = start + len(reply[answer.start : answer.end].encode())
    found: dict[str, float] = {}
    reached, position = 1.0, 0
    for entry, piece in zip(logprobs, pieces, strict=True):
        if position < end and position + len(piece) > start:
            lead = spelled[position:start]
            for rival in entry.get("top_logprobs") or ():
                token = _bytes(rival)
                if token != piece and token.strip().startswith(lead.strip()):
                    label = _begun(spelled[start:position] + token, choices)
                    if label and label != answer.id and rival["logprob"] > -9999:
                        found[label] = found.get(label, 0) + reached * _probability(rival)
            reached *= _probability(entry)
        position += len(piece)
    found[answer.id] = reached
    total = sum(found.values())
    return {label: p / max(total, 1) for label, p in found.items()} if total < 1.05 else None


def _bytes(entry: Any) -> bytes:
    return bytes(entry["bytes"]) if entry.get("bytes") else entry["token"].encode()


def _probability(entry: Any) -> float:
    logprob = entry["logprob"]
    # OpenAI gives -9999 for a token whose probability it didn't work out.
    if not -9999 < logprob <= 1e-3:
        raise ValueError("not a log-probability")
    return math.exp(min(logprob, 0))


def _begun(beginning: bytes, choices: tuple[Choice, ...]) -> str | None:
    letters = _letters(beginning.decode(errors="ignore"))
    for names in ([(c.answer, c.id) for c in choices], [(c.id, c.id) for c in choices]):
        labels = {label for name, label in names if _letters(name).startswith(letters)}
        if letters and labels:
            return labels.pop() if len(labels) == 1 else None
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
