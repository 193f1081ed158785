"""The store of a call, and its examples as a prompt shows them."""

from typing import Any

from ...retrieval import Example, ExampleStore
from ...retrieval.store.example_store import open_store
from ...schemas.state.base import Json
from ..core.steps import Run

# One long example must not fill the window, or crowd out the others.
_LONGEST_SHOWN = 1500


def store_of(run: Run[Any]) -> ExampleStore:
    """The store that the call names, else the one given to `build`, else the starter store."""
    return open_store(getattr(run.options, "store", None) or run.example_store)


def for_prompt(example: Example) -> Json:
    """An example's fields, with a very long text shortened."""

    def clipped(text: str) -> str:
        return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]} […]"

    fields = example.model_dump(include={"topic", "explanation"})
    return fields | {"text": clipped(example.text), "focus": list(map(clipped, example.focus))}
