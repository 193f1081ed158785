"""What hosted models cost."""

from functools import cache
from typing import Any

from ..schemas.results import Usage

_PROVIDERS = {"google_genai": "google", "google_vertexai": "google", "mistralai": "mistral"}


def cost_of(model: str, usage: Usage) -> float | None:
    """The list price of `usage` in US dollars, or None if it is unknown."""
    if model.startswith("hf:"):
        return 0.0
    priced = _priced(model)
    if priced is None or not usage.input_tokens:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=min(usage.cached_tokens, usage.input_tokens),
        output_tokens=usage.output_tokens,
    )
    return float(priced.model.calc_price(tokens, priced.provider).total_price)


@cache
def _priced(model: str) -> Any:
    provider, _, name = model.partition(":")
    if not name:
        return None
    import genai_prices

    try:
        return genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1), name, provider_id=_PROVIDERS.get(provider, provider)
        )
    except LookupError:
        return None
