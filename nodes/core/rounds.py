"""The rounds that schemes of every task are made of."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model

from ...models.form import Choice, Form, prose
from ...models.model import Answer, Model
from ...models.parsing.reading import read_certainty
from ...schemas.options.base import ClassifyOptions
from ...schemas.results import Message
from ...schemas.state.base import Json, State
from .prompting import render
from .steps import Run, Step, step


class Explained(BaseModel):
    explanation: str | None = prose("a sentence or two of reasons", 400)


def discuss(name: str, prompt: str, *, length: int) -> Step:
    """A round of free text that joins the conversation."""

    def act(state: State, run: Run[Any]) -> Json:
        messages = run.continued(state, run.prompt(prompt, state))
        return joined(messages, run.ask(messages, length=length))

    return Step(name, act)


def classify(prompt: str) -> Step:
    """The round that gives the label."""
    return Step("classify", lambda state, run: verdict(state, run, prompt)[0])


def verdict(
    state: State,
    run: Run[ClassifyOptions],
    prompt: str,
    *,
    choices: tuple[Choice, ...] | None = None,
    before: type[BaseModel] | None = None,
    after: type[BaseModel] | None = None,
    fresh: bool = False,
    model: Model | None = None,
    **variables: Any,
) -> tuple[Json, Answer]:
    """Ask for a label: the update that records it, and the answer with its other fields.

    The prompt also sees `choices`, and `reply_format`, the JSON to reply with.
    """
    if run.options.explain:
        after = _with_explanation(after)
    form = Form(choices or run.task.choices(run.options), before, after)
    question = run.prompt(
        prompt, state, choices=form.choices, reply_format=form.outline(), **variables
    )
    messages = run.continued(state, question, fresh=fresh)
    answer = run.ask(messages, form, model=model)
    update = joined(messages, answer)
    if answer.status == "ok":
        update["outcome"] = {
            "status": "ok",
            "label": answer.label,
            "confidence": answer.confidence,
            "confidence_source": "logprobs" if answer.probabilities else None,
            "probabilities": answer.probabilities,
            "explanation": _reasons(answer, run.caveats.append) if run.options.explain else None,
        }
    return update, answer


def joined(messages: list[Message], answer: Answer) -> Json:
    """The update that adds a round to the conversation. A failed round ends the call."""
    if answer.status != "ok":
        return {"outcome": {"status": answer.status}}
    return {"conversation": [*messages, Message(role="assistant", content=answer.text)]}


def stated_certainty(
    run: Run[Any], conversation: list[Message], model: Model | None = None
) -> float | None:
    """How sure a model says it is of the last answer in its conversation."""
    messages = [*conversation, Message(role="user", content=render("core/certainty"))]
    answer = run.ask(messages, length=24, model=model)
    # A number that was cut off may have lost a digit.
    readable = answer.status == "ok" and not (answer.cut_off and answer.text[-1].isdigit())
    certainty = read_certainty(answer.text) if readable else None
    if certainty is None:
        run.caveats.append("A stated certainty couldn't be read.")
    return certainty


@step(when=lambda _, run: run.options.ask_certainty)
def query_certainty(state: State, run: Run[ClassifyOptions]) -> Json:
    certainty = stated_certainty(run, state["conversation"])
    if certainty is None:
        return {}
    return {"outcome": {"confidence": certainty, "confidence_source": "stated"}}


@cache
def _with_explanation(fields: type[BaseModel] | None) -> type[BaseModel]:
    return create_model("Explained", __base__=(Explained, fields)) if fields else Explained


def _reasons(answer: Answer, warn: Callable[[str], None]) -> str | None:
    in_prose = "{" not in answer.text and len(answer.text.split()) > 5
    reasons = answer.fields.get("explanation") or (answer.text if in_prose else None)
    if not reasons:
        warn("The model gave no explanation.")
    return reasons
