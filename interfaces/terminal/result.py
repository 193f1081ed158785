"""One result, laid out for a terminal."""

from collections.abc import Iterator
from typing import Any

from rich.table import Table

from ...schemas.results import WHY_NO_LABEL, percent
from .console import named_rows, plain

_LIKELIEST = 3
_SHOWN_APART = ("label", "confidence", "confidence_source", "scheme", "model", "usage", "text")


def result_view(result: dict[str, Any]) -> Table:
    table = named_rows("dim")
    if result.get("label"):
        table.add_row("label", plain(str(result["label"]), "bold"))
    if result.get("confidence") is not None:
        source = f" ({result['confidence_source']})" if result.get("confidence_source") else ""
        table.add_row("confidence", plain(f"{result['confidence']:.2f}{source}"))
    for key, value in result.items():
        if value and key not in _SHOWN_APART:
            for index, line in enumerate(_lines(key, value)):
                style = "yellow" if key in ("warnings", "status") else ""
                table.add_row("" if index else key, plain(line, style))
    if result.get("scheme"):
        makers = filter(None, [result["scheme"], result.get("model")])
        table.add_row("by", plain(" on ".join(makers)))
    if result.get("usage"):
        table.add_row("usage", usage_line(result["usage"]))
    return table


def usage_line(usage: dict[str, Any]) -> str:
    calls = f"{usage['calls']:,} call{'' if usage['calls'] == 1 else 's'}"
    cost = "cost unknown" if usage["cost_usd"] is None else f"${usage['cost_usd']:.4f}"
    return (
        f"{calls}, {usage['input_tokens']:,} tokens in ({usage['cached_tokens']:,} cached), "
        f"{usage['output_tokens']:,} out, {usage['seconds']:.1f} s, {cost}"
    )


def _lines(key: str, value: Any) -> list[str]:
    try:
        return list(_known_lines(key, value))
    except (KeyError, TypeError, AttributeError):
        # An outside task may give one of our keys a shape of its own.
        return list(_plain_lines(value))


def _known_lines(key: str, value: Any) -> Iterator[str]:
    if key == "status":
        if value != "ok":
            yield f"{value}: {WHY_NO_LABEL[value]}" if value in WHY_NO_LABEL else value
    elif key == "probabilities":
        likeliest = sorted(value, key=value.get, reverse=True)[:_LIKELIEST]
        yield ", ".join(f"{label} {value[label]:.2f}" for label in likeliest)
    elif key == "strategies":
        for each in value:
            answer = {True: "yes", False: "no", None: "unread"}[each["present"]]
            yield f"{each['strategy']}: {answer}. {each['explanation'] or ''}".strip()
    elif key == "votes":
        for each in value:
            certainty = "" if each["certainty"] is None else f", certainty {each['certainty']:.2f}"
            yield f"{each['model']} {each['prompt']}: {each['label'] or each['status']}{certainty}"
    elif key == "examples":
        yield from (f"{each['label']}: {each['text']}" for each in value)
    elif key == "findings":
        for each in value:
            sure = "" if each["confidence"] is None else f" ({percent(each['confidence'])})"
            yield f"{each['name']}{sure}: “{each['quote']}” {each['explanation']}"
    elif key == "citations":
        from ...nodes.claims.wording import citation_lines

        yield from citation_lines({key: value})
    elif key == "claims":
        from ...nodes.claims.wording import verdict_line

        yield from (
            f"{each['claim']} {verdict_line(each) if 'label' in each else ''}" for each in value
        )
    elif key == "transcript":
        for each in value:
            yield f"── {each['step']} asks\n{each['messages'][-1]['content']}"
            yield f"── {each['model']} replies\n{each['reply']}"
    else:
        yield from _plain_lines(value)


def _plain_lines(value: Any) -> Iterator[str]:
    for each in value if isinstance(value, list) else [value]:
        pairs = each.items() if isinstance(each, dict) else ()
        yield ", ".join(f"{k}: {v}" for k, v in pairs if v is not None) or str(each)
