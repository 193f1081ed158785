"""The store of a call, and the explanations that its examples get when they first need one."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from typing import Any, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from ..models.model import Answer, Model
from ..models.scope import call_scope, current_scope
from ..retrieval import Example, ExampleStore
from ..schemas.errors import StoreError
from ..schemas.results import Message
from ..schemas.state import Json
from ..schemas.taxonomy import Label
from .prompting import render
from .step import Run

Item = TypeVar("Item")
Done = TypeVar("Done")

_CALLS_AT_ONCE = 16
# One long example must not fill the window, or crowd out the others.
_LONGEST_SHOWN = 1500


def store_of(run: Run[Any]) -> ExampleStore:
    """The store that the call names, else the one given to `build`, else the starter store."""
    given = getattr(run.options, "store", None) or run.example_store
    if isinstance(given, ExampleStore):
        return given
    return ExampleStore() if given is None else ExampleStore(given)


def for_prompt(example: Example) -> Json:
    """An example's fields, with a very long text shortened."""

    def clipped(text: str) -> str:
        return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]} […]"

    fields = example.model_dump(include={"topic", "explanation"})
    return fields | {"text": clipped(example.text), "focus": list(map(clipped, example.focus))}


def side_question(prompt: str, **variables: Any) -> list[Message]:
    """A question about the store's examples, apart from any conversation."""
    return [
        Message(role="system", content=render("learning/system")),
        Message(role="user", content=render(prompt, **variables)),
    ]


def whole_sentences(answer: Answer) -> str | None:
    """Prose that is fit to keep: no failure, no echo of the prompt, no cut-off sentence."""
    if answer.status != "ok" or re.search(r"</(?:example|note|patterns)\b", answer.text):
        return None
    text = " ".join(answer.text.split())
    if answer.cut_off:
        ends = [found.end() for found in re.finditer(r"(?<!\b\d)[.!?][\"”’)]*(?= |$)", text)]
        text = text[: max(ends, default=0)]
    return text or None


def in_parallel(doing: str, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    """`work` on each item, with a count as progress. An error stops those not yet begun."""
    report = current_scope().progress
    pool = ContextThreadPoolExecutor(_CALLS_AT_ONCE)
    try:
        with call_scope(progress=lambda _: None):
            futures = [pool.submit(work, item) for item in items]
        report(f"{doing}: 0 of {len(items)}")
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            report(f"{doing}: {done} of {len(items)}")
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def with_explanations(
    run: Run[Any], examples: Sequence[tuple[Example, Label]], model: Model
) -> list[Example]:
    """The examples, each explained if it can be. The store keeps the new explanations."""
    store = store_of(run)

    def explain(pair: tuple[Example, Label]) -> Example:
        example, label = pair
        question = side_question("learning/explain", example=for_prompt(example), label=label)
        text = whole_sentences(run.ask(question, length=96, shared=True, model=model))
        if text is None:
            run.caveats.append("The model gave no usable explanation of some stored examples.")
            return example
        if not current_scope().stand_in:
            try:
                return store.keep_explanation(example, text, model.name)
            except StoreError as error:
                run.caveats.append(f"New explanations were used but not kept. {error}")
        return example.model_copy(update={"explanation": text, "explained_by": model.name})

    bare = [pair for pair in examples if not pair[0].explanation]
    written = iter(in_parallel("explaining examples", explain, bare) if bare else ())
    return [example if example.explanation else next(written) for example, _ in examples]
