"""The rounds that schemes of every task are made of: free text, a label, a stated certainty."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model

from ...models.form import Choice, Form, prose
from ...models.model import Answer, Model
from ...models.parsing.reading import read_certainty
from ...schemas.options.base import ClassifyOptions
from ...schemas.state.base import Json, LabelState, Turn
from .run import Run
from .steps import Step, as_function, step
from .task import Task

# Each earlier round, as its prompt and the field that holds its answer.
Earlier = Sequence[tuple[str, str]]

NOT_ITS_LABEL = "The label is not the model's own, so it was not asked how sure it is."


class Explained(BaseModel):
    explanation: str | None = prose("a sentence or two of reasons", 400)


def discuss(
    state: Mapping[str, Any],
    run: Run[Any],
    prompt: str,
    into: str,
    *,
    after: Earlier = (),
    length: int = 128,
) -> Json:
    """The update that puts a free-text answer in the field `into`, or the failure in `status`.

    `after` lists the rounds that the conversation has had, as (prompt, field) pairs. `length`
    caps the tokens that an `hf:` model writes.
    """
    answer = run.ask(run.question(prompt, state, _turns(after)), length=length)
    return failure(answer) or {into: answer.text}


def ask_label(
    state: Mapping[str, Any],
    run: Run[ClassifyOptions],
    prompt: str,
    *,
    after: Earlier = (),
    **variables: Any,
) -> Json:
    """The update that gives the task's label, or the failure in `status`.

    The prompt also sees `reply_format`, the JSON to reply with.
    """
    return ask_form(state, run, prompt, label_form(run), after=after, **variables)[0]


def label_form(
    run: Run[ClassifyOptions],
    choices: tuple[Choice, ...] | None = None,
    *,
    before: type[BaseModel] | None = None,
    after: type[BaseModel] | None = None,
) -> Form:
    """A label between other fields, with an explanation last if the call asks for one."""
    choices = choices or (run.task.choices(run.options) if run.task else ())
    after = _with_explanation(after) if run.options.explain else after
    return Form(choices, before, after, free=getattr(run.options, "free_answers", False))


def ask_form(
    state: Mapping[str, Any],
    run: Run[ClassifyOptions],
    prompt: str,
    form: Form,
    *,
    after: Earlier = (),
    model: Model | None = None,
    **variables: Any,
) -> tuple[Json, Answer]:
    """As `ask_label`, and also the answer with its other fields."""
    earlier, variables["reply_format"] = _turns(after), form.outline()
    answer = run.ask(run.question(prompt, state, earlier, **variables), form, model=model)
    if failed := failure(answer):
        return failed, answer
    update = {
        "status": "ok",
        "label": answer.label,
        "confidence": answer.confidence,
        "confidence_source": "logprobs" if answer.probabilities else None,
        "probabilities": answer.probabilities,
        "explanation": _reasons(answer, run) if run.options.explain else None,
        "reply": answer.text,
        "reply_label": answer.label,
        "turns": [*earlier, reply_turn(prompt, **variables)],
    }
    return update, answer


def reply_turn(prompt: str, **variables: Any) -> Turn:
    return Turn(prompt=prompt, answer="reply", variables=variables)


def failure(answer: Answer) -> Json | None:
    """The update that ends a call whose round has failed."""
    return None if answer.status == "ok" else {"status": answer.status}


def stated_certainty(
    state: Mapping[str, Any], run: Run[Any], turns: Sequence[Turn], model: Model | None = None
) -> float | None:
    """How sure a model says it is of the last answer in these turns."""
    answer = run.ask(run.question("core/certainty", state, turns), length=24, model=model)
    # A number that was cut off may have lost a digit.
    readable = answer.status == "ok" and not (answer.cut_off and answer.text[-1].isdigit())
    certainty = read_certainty(answer.text) if readable else None
    if certainty is None:
        run.warn("A stated certainty couldn't be read.")
    return certainty


def ask_certainty(state: LabelState, run: Run[Any]) -> Json:
    if state["reply_label"] not in (None, state["label"]) or not state["turns"]:
        run.warn(NOT_ITS_LABEL)
        return {}
    certainty = stated_certainty(state, run, state["turns"])
    return {} if certainty is None else {"confidence": certainty, "confidence_source": "stated"}


def certainty_step(task: Task) -> Step[Any]:
    """The last step of a scheme of `task`, which runs if the option `ask_certainty` is on."""
    declare = step(task, name="query_certainty", enabled=lambda run: run.options.ask_certainty)
    return as_function(replace(declare(ask_certainty).spec, state=task.state))


def _turns(earlier: Earlier) -> list[Turn]:
    return [Turn(prompt=prompt, answer=field) for prompt, field in earlier]


@cache
def _with_explanation(fields: type[BaseModel] | None) -> type[BaseModel]:
    return create_model("Explained", __base__=(Explained, fields)) if fields else Explained


def _reasons(answer: Answer, run: Run[Any]) -> str | None:
    in_prose = "{" not in answer.text and len(answer.text.split()) > 5
    reasons = answer.fields.get("explanation") or (answer.text if in_prose else None)
    if not reasons:
        run.warn("The model gave no explanation.")
    return reasons
