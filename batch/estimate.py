"""The dry run: a sample of rows goes through the real graph, and no model is asked."""

import hashlib
import json
from collections.abc import Callable, Sequence
from statistics import StatisticsError, fmean, linear_regression
from typing import Any

from pydantic import ValidationError

from ..models.backends.base import Reply, Request
from ..models.reply_cache import ReplyCache
from ..models.scope import call_scope
from ..schemas.errors import InputError
from ..schemas.results import Usage
from .jobs import Item, Items
from .plan import Plan

_SAMPLE = 60
_CHARACTERS_A_TOKEN = 4
_TOKENS_A_MESSAGE = 4
_WARNING = (
    "An estimate, at four characters a token and list prices. It leaves out a reasoning model's "
    "hidden tokens, questions asked again, and what caches save."
)


def estimate(plan: Plan, items: Items, is_done: Callable[[int], bool]) -> dict[str, Any]:
    """The calls, tokens and cost that the rows which aren't done would take."""
    seen: set[bytes] = set()
    sample: list[Item] = []
    done = unusable = characters = 0
    stride = 1
    for row, item in enumerate(items, 1):
        key = hashlib.blake2b(json.dumps(item.inputs).encode(), digest_size=12).digest()
        if is_done(row):
            done += 1
        elif not _usable(plan, item):
            unusable += 1
        elif key not in seen:
            # Every `stride`-th row is kept, and the stride doubles whenever the sample is full.
            if len(seen) % stride == 0:
                sample.append(item)
            if len(sample) > _SAMPLE:
                sample, stride = sample[::2], stride * 2
            seen.add(key)
            characters += len(item.inputs["text"])
    usages = _rehearse(plan, sample)
    total = Usage.total(usages)
    if len(seen) > len(sample):
        # The first row also pays for the calls that all rows share, so it sets no example.
        lengths = [len(item.inputs["text"]) for item in sample]
        mean = (characters - sum(lengths)) / (len(seen) - len(sample))
        rest = _scaled(usages[1:], lengths[1:], mean, len(seen) - len(sample))
        total = Usage.total([total, rest])
    warnings = [_WARNING]
    if unusable:
        warnings.append(f"Rows that would fail as empty, overlong or incomplete: {unusable:,}.")
    return {
        "rows": len(items),
        "done": done,
        **total.model_dump(include={"calls", "input_tokens", "output_tokens", "cost_usd"}),
        "warnings": warnings,
    }


def _usable(plan: Plan, item: Item) -> bool:
    try:
        plan.input.model_validate(item.inputs)
    except (ValidationError, InputError):
        return False
    return True


def _rehearse(plan: Plan, sample: Sequence[Item]) -> list[Usage]:
    with call_scope(cache=ReplyCache(None), stand_in=_stand_in):
        results = [plan.graph.invoke(dict(item.inputs)) for item in sample]
    return [Usage.model_validate(result.get("usage") or {}) for result in results]


def _scaled(usages: Sequence[Usage], lengths: Sequence[int], mean: float, rows: int) -> Usage:
    """The usage of `rows` rows of the `mean` length, on a line fitted through the sample."""

    def predicted(field: str) -> float:
        values = [getattr(usage, field) or 0 for usage in usages]
        try:
            slope, intercept = linear_regression(lengths, values)
        except StatisticsError:
            return rows * fmean(values)
        return rows * max(0.0, intercept + slope * mean)

    return Usage(
        calls=round(predicted("calls")),
        input_tokens=round(predicted("input_tokens")),
        output_tokens=round(predicted("output_tokens")),
        cost_usd=predicted("cost_usd"),
    )


def _stand_in(model: str, request: Request) -> Reply:
    """A readable reply of a likely length. It varies with the prompt, as later rounds then do."""
    prompt = "".join(message["content"] for message in request.messages)
    mark = hashlib.sha256(prompt.encode()).hexdigest()[:8]
    if request.form:
        text = json.dumps(_example(request.form.schema()))
    else:
        tokens = min(request.length, request.settings.max_tokens or request.length)
        text = f"{mark} {_filler(tokens * _CHARACTERS_A_TOKEN)}"
    usage = Usage(
        calls=1,
        input_tokens=len(prompt) // _CHARACTERS_A_TOKEN + _TOKENS_A_MESSAGE * len(request.messages),
        output_tokens=len(text) // _CHARACTERS_A_TOKEN + 1,
    )
    return Reply(text=text, usage=usage)


def _example(schema: dict[str, Any]) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: _example(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        return [_example(schema["items"])] * max(1, schema.get("minItems", 1))
    if schema.get("type") == "string":
        return _filler(schema.get("maxLength", 80))
    return True if schema.get("type") == "boolean" else schema.get("minimum", 1)


def _filler(characters: int) -> str:
    return ("word " * (characters // 5 + 1))[:characters]
