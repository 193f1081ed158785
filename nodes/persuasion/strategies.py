"""The persuasion task, and the steps that look for its six strategies."""

import json
import re
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model, model_validator

from ...models.form import Choice, Form, prose
from ...models.model import Answer
from ...schemas.inputs import TextInput
from ...schemas.options.base import ClassifyOptions
from ...schemas.options.schemes import MultitaskOptions, PerStrategyOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import Message, PersuasionResult
from ...schemas.state.base import Json, State
from ..core.prompting import render
from ..core.rounds import joined
from ..core.steps import Run, Step, Task, parts_of, step

_LABELS = (Choice("persuasion", "persuasion"), Choice("no_persuasion", "no_persuasion"))
_YES_OR_NO = (Choice("persuasion", "Yes", ("true",)), Choice("no_persuasion", "No", ("false",)))
NO_STRATEGIES = "The model's answer on each strategy couldn't be read."

PERSUASION = Task(
    name="persuasion",
    input=TextInput,
    result=PersuasionResult,
    variables=lambda _: {"strategies": STRATEGIES},
)


class Presence(BaseModel):
    present: bool

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"present": value}


class Reason(BaseModel):
    explanation: str | None = prose("why, in under 15 words", 200)


class ExplainedPresence(Reason, Presence):
    pass


class _Analysis(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _listed(cls, value: Json) -> Any:
        """Some models list the strategies, or nest them, instead of using them as keys."""
        inner = value.get("strategies", value)
        if isinstance(inner, list):
            inner = {str(item.get("strategy")): item for item in inner if isinstance(item, dict)}
        if not isinstance(inner, dict):
            return value
        return {re.sub(r"\W+", "_", str(key).lower()): item for key, item in inner.items()}


@cache
def analysis_model(explained: bool) -> type[BaseModel]:
    """An object with a yes or no for each strategy, and if `explained` a reason."""
    fields: Any = {s.id: ExplainedPresence if explained else Presence for s in STRATEGIES}
    return create_model("Analysis", __base__=_Analysis, **fields)


def findings(answer: Answer) -> list[Json] | None:
    """The six strategies of a result, if the answer has them."""
    if STRATEGIES[0].id not in answer.fields:
        return None
    return [{"strategy": s.id, "explanation": None} | answer.fields[s.id] for s in STRATEGIES]


def ask_strategies(
    state: State, run: Run[Any], knowledge: str, *, explained: bool = True
) -> tuple[list[Message], Answer]:
    """Ask about all six strategies, or with `general` knowledge about persuasion as a whole."""
    whole = ExplainedPresence if explained else Presence
    form = Form(
        before=whole if knowledge == "general" else analysis_model(explained), fallback=_LABELS
    )
    question = render(
        "persuasion/general" if knowledge == "general" else "persuasion/multitask",
        text=state["request"]["text"],
        strategies=STRATEGIES,
        knowledge=knowledge,
        reply_format=form.outline(),
    )
    messages = [
        Message(role="system", content=render("persuasion/system")),
        Message(role="user", content=question),
    ]
    return messages, run.ask(messages, form)


@step()
def detect_persuasion(state: State, run: Run[MultitaskOptions]) -> Json:
    messages, answer = ask_strategies(state, run, run.options.knowledge)
    update = joined(messages, answer)
    if strategies := findings(answer):
        return update | {"outcome": _summed_up(strategies, run.options)}
    if answer.label:
        run.caveats.append(NO_STRATEGIES)
        return update | {"outcome": {"status": "ok", "label": answer.label}}
    return update


def _detect_strategy(state: State, run: Run[PerStrategyOptions]) -> Json:
    strategy = next(strategy for strategy in STRATEGIES if strategy.id == run.branch)
    form = Form(_YES_OR_NO, after=Reason)
    question = run.prompt(
        "persuasion/per_strategy", state, strategy=strategy, reply_format=form.outline()
    )
    answer = run.ask(run.continued(state, question), form)
    return {
        "status": answer.status,
        "strategy": strategy.id,
        "present": answer.label == "persuasion" if answer.label else None,
        "explanation": answer.fields.get("explanation"),
    }


detect_strategy = Step(
    "detect_persuasion", _detect_strategy, over=lambda *_: [strategy.id for strategy in STRATEGIES]
)


@step()
def gather(state: State, run: Run[PerStrategyOptions]) -> Json:
    parts = parts_of(state, detect_strategy)
    strategies = [{key: p[key] for key in ("strategy", "present", "explanation")} for p in parts]
    failed = [part for part in parts if part["present"] is None]
    run.caveats.extend(f"No answer on {p['strategy']}: it was {p['status']}." for p in failed)
    # One strategy is enough for a yes, but a no needs all six.
    if failed and not any(part["present"] for part in parts):
        return {"outcome": {"status": failed[0]["status"], "strategies": strategies}}
    # The certainty query needs one conversation that holds all six answers.
    asked = run.continued(state, run.prompt("persuasion/gathered", state))
    return {
        "conversation": [*asked, Message(role="assistant", content=json.dumps(strategies))],
        "outcome": _summed_up(strategies, run.options),
    }


def _summed_up(strategies: list[Json], options: ClassifyOptions) -> Json:
    present = [strategy for strategy in strategies if strategy["present"]]
    reasons = [s["explanation"].rstrip(".") for s in present or strategies if s["explanation"]]
    return {
        "status": "ok",
        "label": "persuasion" if present else "no_persuasion",
        "strategies": strategies,
        "explanation": f"{'. '.join(reasons[:2])}." if options.explain and reasons else None,
    }
