"""The store of a call."""

from typing import Any

from ...retrieval import ExampleStore
from ...retrieval.store.example_store import open_store
from ...schemas.options.base import Options
from ..core.run import Resources, Run


def store_of(run: Run[Any]) -> ExampleStore:
    """The store that the call names, else the one given to `build`, else the starter store."""
    return open_store(getattr(run.options, "store", None) or run.resources.example_store)


def with_store_taxonomy(options: Options, resources: Resources) -> Options:
    """`options`, with the taxonomy that their store holds unless they name another."""
    named = getattr(options, "store", None) or resources.example_store
    takes_both = {"store", "taxonomy"} <= type(options).model_fields.keys()
    if not (named and takes_both) or "taxonomy" in options.model_fields_set:
        return options
    own = open_store(named).own_taxonomy
    given = {name: getattr(options, name) for name in options.model_fields_set}
    return options.model_validate(given | {"taxonomy": own}) if own else options
