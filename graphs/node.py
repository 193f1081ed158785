"""`as_node`: a graph inside a state of the user's own."""

import asyncio
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from ..nodes.assistant.summaries import summarize
from ..nodes.assistant.thread import text_of
from ..schemas.errors import InputError, unknown
from ..schemas.state.base import Json
from .building import build
from .core.graph import Graph

_CONTEXT_KEYS = ("topic", "thesis", "focus")


def as_node(
    graph: "str | Graph[Any]",
    input: str | Mapping[str, str] = "text",
    output: str | None = None,
    **options: Any,
) -> Runnable[Any, Json]:
    """A node that runs `graph` on the state's key `input`, and writes only the key `output`.

    `graph` is a built graph, or a name with the `options` of `build`. The key `input` holds a
    text, a list of messages (of which the user's last is read) or a dict of the graph's inputs.
    Beside a text, the state's `topic`, `thesis` and `focus` are passed on if the graph takes them.
    `input` may also map each input to a key, as in `{"text": "post", "topic": "subject"}`.

    `output`, by default the graph's name, gets the whole result. If it is "messages", the result
    is added to those as a short message.
    """
    if options and not isinstance(graph, str):
        raise InputError("Options go with a graph's name. Give these to build().")
    inner: Graph[Any] = build(graph, **options) if isinstance(graph, str) else graph
    task, key = inner.binding.scheme.task, output or inner.get_name()
    chats = "messages" in task.input.model_fields

    def inputs_in(state: Any) -> Json:
        values: Json = dict(state) if isinstance(state, Mapping) else vars(state)
        keys = {"text": input} if isinstance(input, str) else input
        for name in set(keys.values()) - values.keys():
            raise unknown("key of the state", name, values)
        if not isinstance(input, str):
            return {name: values[key] for name, key in input.items()}
        if isinstance(value := values[input], dict):
            return value
        if chats:
            return {"messages": convert_to_messages(value if isinstance(value, list) else [value])}
        shared = {k: values.get(k) for k in _CONTEXT_KEYS if k in task.input.model_fields}
        return shared | {"text": _last_words(value) if isinstance(value, list) else value}

    def update(given: Json, result: Json) -> Json:
        if key != "messages":
            return {key: result}
        if chats:
            return {key: result["messages"][len(given["messages"]) :]}
        summary = summarize(task.name, given, result, inner.binding.taxonomy)
        return {key: [AIMessage(summary, name=inner.name)]}

    def run(state: Any, config: RunnableConfig) -> Json:
        return update(given := inputs_in(state), inner.invoke(given, config))

    async def arun(state: Any, config: RunnableConfig) -> Json:
        result = await inner.ainvoke(given := inputs_in(state), config)
        # The summary may read the store, which would block the event loop.
        return await asyncio.to_thread(update, given, result)

    node: Any = RunnableLambda(run, arun, name=inner.name)
    # `add_sequence` names a node by this, and would otherwise give each the same name.
    node.__name__ = inner.name
    return node


def _last_words(messages: list[Any]) -> str:
    said = [each for each in convert_to_messages(messages) if isinstance(each, HumanMessage)]
    if not said:
        raise InputError("There is no user's message to analyse.")
    return text_of(said[-1])
