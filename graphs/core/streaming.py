"""Streams whose `updates` hold all that a step wrote, while their `values` hold only the result.

`invoke` and LangGraph's server name the result's keys as `output_keys`. LangGraph cuts the updates
down to those too, so a step that writes only fields of its own would stream None.
"""

from collections.abc import AsyncGenerator, Collection, Generator
from contextlib import aclosing, closing
from typing import Any

from ...schemas.state.base import Json


def cuts_updates(call: Json, result_keys: Collection[str]) -> bool:
    """Whether these keywords of `stream` are those that `invoke` and the server give."""
    modes = call.get("stream_mode")
    has_updates = isinstance(modes, list) and "updates" in modes
    return has_updates and call.get("output_keys") == result_keys and call.get("version") != "v2"


def trimmed(events: Any, result_keys: Collection[str]) -> Generator[Any]:
    with closing(events):
        yield from (_trimmed(event, result_keys) for event in events)


async def atrimmed(events: Any, result_keys: Collection[str]) -> AsyncGenerator[Any]:
    async with aclosing(events):
        async for event in events:
            yield _trimmed(event, result_keys)


def _trimmed(event: tuple[Any, ...], result_keys: Collection[str]) -> tuple[Any, ...]:
    *subgraph, mode, data = event
    if mode != "values" or any(subgraph):
        return event
    kept = {key: data[key] for key in (*result_keys, "__interrupt__") if key in data}
    return (*subgraph, mode, kept)
