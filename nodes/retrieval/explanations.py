"""Prose that a model writes about a store's examples."""

import re
from collections.abc import Sequence
from typing import Any

from ...models.model import Answer, Model
from ...models.scope import current_scope
from ...retrieval import Example
from ...schemas.errors import StoreError
from ...schemas.results import Message
from ...schemas.taxonomy import Label
from ..core.parallel import in_parallel
from ..core.run import Run
from .stores import store_of


def side_question(run: Run[Any], prompt: str, **variables: Any) -> list[Message]:
    """A question about the store's examples, apart from any conversation."""
    return [
        Message(role="system", content=run.prompt("learning/system")),
        Message(role="user", content=run.prompt(prompt, **variables)),
    ]


def finished_prose(answer: Answer) -> str | None:
    """Prose that is fit to keep: no failure, no echo of the prompt, no cut-off sentence."""
    if answer.status != "ok" or re.search(r"</(?:example|note|patterns)\b", answer.text):
        return None
    text = " ".join(answer.text.split())
    if answer.cut_off:
        ends = [found.end() for found in re.finditer(r"(?<!\b\d)[.!?][\"”’)]*(?= |$)", text)]
        text = text[: max(ends, default=0)]
    return text or None


def with_explanations(
    run: Run[Any], examples: Sequence[tuple[Example, Label]], model: Model
) -> list[Example]:
    """The examples, each explained if it can be. The store keeps the new explanations."""
    store = store_of(run)

    def explain(pair: tuple[Example, Label]) -> Example:
        example, label = pair
        question = side_question(run, "learning/explain", example=example.model_dump(), label=label)
        text = finished_prose(run.ask(question, length=96, shared=True, model=model))
        if text is None:
            run.warn("The model gave no usable explanation of some stored examples.")
            return example
        # What one caller's instructions produced is not for every later caller to see.
        if not (current_scope().stand_in or run.options.instructions):
            try:
                return store.keep_explanation(example, text, model.name)
            except StoreError as error:
                run.warn(f"New explanations were used but not kept. {error}")
        return example.model_copy(update={"explanation": text, "explained_by": model.name})

    bare = [pair for pair in examples if not pair[0].explanation]
    written = iter(in_parallel("explaining examples", explain, bare) if bare else ())
    return [example if example.explanation else next(written) for example, _ in examples]
