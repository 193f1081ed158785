"""The one reader of replies, whatever model wrote them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import json_repair
from pydantic import BaseModel, ValidationError

from ..form import Choice, Form, fields_of
from .labels import Mention, read_label

_TAG = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratch_?pad|inner_monologue)"
_OPENS = (
    rf"<{_TAG}(?: [^<>]*)?>|\[{_TAG}\]|◁think▷|<\|(?:begin_of_thought|start_thinking|think)\|>"
    r"|<\|channel\|?>\s*(?:thought|analysis)|\Aanalysis(?=.*assistantfinal)"
)
_CLOSES = (
    rf"</{_TAG}>|\[/{_TAG}\]|◁/think▷|<\|(?:end_of_thought|end_thinking|/think)\|>|<channel\|>"
    r"|<\|channel\|>final(?:\s*<\|constrain\|>\w+)?<\|message\|>|assistantfinal"
)
# A template may open the thought itself, so that the reply only closes it.
_THINKING = re.compile(
    rf"(?:{_OPENS}).*?(?:{_CLOSES}|\Z)|\A(?:(?!{_OPENS}).)*?(?:{_CLOSES})", re.DOTALL | re.I
)
_LABEL_KEYS = ("label", "answer", "verdict", "fallacy", "stance", "result")
_EMPTY = re.compile(r"\s*(?:```\w*)?\s*\[\s*\]\s*(?:```)?\s*")
_REFUSAL = re.compile(
    r"\W*(?:(?:no|sorry|unfortunately|I['’]m sorry|I am sorry|I apologi[sz]e)\W+(?:but )?)?"
    r"I(?: can(?:not|['’]t)| won['’]t| will not| must decline to"
    r"|(?: am|['’]m) (?:unable|not able) to)"
    r" (?:help|assist|comply|fulfil+|provide|engage|do that|answer|analy[sz]e|classify)\b",
    re.I,
)


@dataclass(frozen=True)
class Reading:
    """What a reply says: its label, if one was asked for, and its other fields."""

    label: Mention | None = None
    fields: dict[str, Any] = field(default_factory=dict[str, Any])


def without_thinking(reply: str) -> str:
    """`reply` with its reasoning blocks blanked out, so that offsets still hold."""
    return _THINKING.sub(lambda block: " " * len(block.group()), reply)


def is_refusal(reply: str) -> bool:
    return _REFUSAL.match(without_thinking(reply)) is not None


def read(reply: str, form: Form) -> Reading | None:
    """The answer in `reply`, or None if it has none that fits `form`."""
    text = without_thinking(reply)
    objects = _objects(text)
    if not form.choices:
        # Where the answer is one list, a model may give only that list, or only one item of it.
        names = [name for name, each in fields_of(form.before).items() if "items" in each]
        bare = len(names) == len(fields_of(form.before)) == 1 and (
            objects or _EMPTY.fullmatch(text)
        )
        listed = [{names[0]: [found for found, _ in objects]}] if bare else []
        valid = (_fields(form.before, x) for x in [*(o for o, _ in reversed(objects)), *listed])
        reading = next((Reading(fields=fields) for fields in valid if fields), None)
        return reading or (read(reply, Form(form.fallback)) if form.fallback else None)
    labelled = [
        (found, start, key)
        for found, start in objects
        if (key := next((key for key in _LABEL_KEYS if key in found), None))
    ]
    if not labelled:
        # An object without a label holds only reasons, so it is no place to look for one.
        outside = text[: objects[0][1]] if objects else text
        mention = None if is_refusal(outside) else read_label(outside, form.choices)
        return Reading(mention) if mention else None
    labels = [_label(found[key], key, text, start, form.choices) for found, start, key in labelled]
    last = labels[-1]
    if last is None or any(label and label.id != last.id for label in labels):
        return None
    found = labelled[-1][0]
    return Reading(last, (_fields(form.before, found) or {}) | (_fields(form.after, found) or {}))


def read_certainty(reply: str) -> float | None:
    """The one certainty that `reply` states on a scale of 0 to 100, as a fraction."""
    text = re.sub(
        r"\b0\s*%?\s*(?:to|and|-|–)\s*100\b\s*%?|(?:/|\bout of)\s*100\b",
        " ",
        without_thinking(reply),
    )
    figures = re.findall(
        r"(?<![\w.])(-?\d+(?:[.,]\d+)?|\.\d+)\s*(%|percent|(?:/|out of)\s*10\b)?(?![^\W\d])", text
    )
    values: set[float] = set()
    for number, unit in [figure for figure in figures if figure[1]] or figures:
        value = float(number.replace(",", "."))
        is_fraction = not unit and value <= 1 and not number.isdecimal()
        values.add(value if is_fraction else value / (10 if unit.endswith("10") else 100))
    is_range = re.search(r"\d\s*(?:-|–|to)\s*\d", text)
    if len(values) != 1 or is_range or re.search(r"(?:\bnot|n['’]t) (?:be )?\d", text):
        return None
    value = values.pop()
    return value if 0 <= value <= 1 else None


def _objects(text: str) -> list[tuple[dict[str, Any], int]]:
    """The JSON objects in `text`, repaired where needed, each with its offset."""
    objects: list[tuple[dict[str, Any], int]] = []
    opening = re.compile(r"\{\s*[\"'“]?[\w ]+[\"'”]?\s*:")
    position = 0
    while found := opening.search(text, position):
        try:
            value, position = json.JSONDecoder().raw_decode(text, found.start())
        except (ValueError, RecursionError):
            closing = text.rfind("}", found.start())
            position = closing + 1 if closing >= 0 else len(text)
            try:
                value = json_repair.loads(text[found.start() : position])
            except (ValueError, RecursionError):
                continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                keyed = {re.sub(r"\W+", "_", key.strip().lower()): v for key, v in item.items()}
                objects.append((keyed, found.start()))
    return objects


def _label(
    value: Any, key: str, text: str, start: int, choices: tuple[Choice, ...]
) -> Mention | None:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str | bool):
        return None
    mention = read_label(str(value), choices)
    if mention is None:
        return None
    name = re.escape(str(value)[mention.start : mention.end])
    place = re.compile(rf"(?<!\\)[\"'{{,\s]{key}[\"']?\s*:[\s\[\"']*({name})", re.I).search(
        text, start
    )
    return Mention(mention.id, *(place.span(1) if place else (0, 0)))


def _fields(model: type[BaseModel] | None, found: dict[str, Any]) -> dict[str, Any] | None:
    if model is None:
        return None
    try:
        return model.model_validate(found).model_dump(mode="json")
    except ValidationError:
        return None
