"""Running `check` on a document that was read, for the command line and the web page alike."""

from collections.abc import Callable
from typing import Any

from ..readers.documents.document import Document
from ..schemas.check import CheckResult
from ..schemas.state.base import Json


def run_check(
    graph: Any,
    document: Document,
    topic: str | None,
    show: Callable[[Json], None],
    context: Json | None = None,
) -> CheckResult:
    """The result, with the reader's warnings. `show` gets each event of the graph's stream."""
    inputs = {"text": document.text, "topic": topic, "cue_times": list(document.cue_times) or None}
    last: Any = {}
    stream = graph.stream(inputs, context=context, stream_mode=["custom", "values"], subgraphs=True)
    for inside, mode, update in stream:
        if mode == "custom":
            show(update)
        elif not inside:
            last = update
    result = CheckResult.model_validate(last)
    result.warnings[:0] = document.warnings
    return result
