"""The steps that look for the six strategies, all at once or one by one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, NotRequired

from ...models.form import Choice, Form
from ...models.model import Answer
from ...schemas.options.base import ClassifyOptions
from ...schemas.options.schemes import MultitaskOptions, PerStrategyOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import Status
from ...schemas.state.base import Json, Turn
from ...schemas.state.reducers import merge_by
from ...schemas.state.tasks import PersuasionState, StrategyUse
from ..core.conversation import failure, reply_turn
from ..core.run import Run
from ..core.steps import step
from .forms import NO_STRATEGIES, ExplainedPresence, Presence, Reason, analysis_model, strategies_of
from .scoring import is_scored, score_strategies
from .task import LABELS, PERSUASION

_YES_OR_NO = (Choice("persuasion", "Yes", ("true",)), Choice("no_persuasion", "No", ("false",)))


class StrategyAnswer(StrategyUse):
    status: NotRequired[Status]


class MultitaskState(PersuasionState):
    persuasion: list[StrategyAnswer] | None


class PerStrategyState(PersuasionState):
    persuasion: Annotated[list[StrategyAnswer], merge_by("strategy")]


def ask_strategies(
    state: Mapping[str, Any], run: Run[Any], knowledge: str, *, explained: bool = True
) -> tuple[Answer, Turn]:
    """Ask about all six strategies, or with `general` knowledge about persuasion as a whole."""
    whole = ExplainedPresence if explained else Presence
    before = whole if knowledge == "general" else analysis_model(explained)
    form = Form(before=before, fallback=LABELS)
    prompt = "persuasion/general" if knowledge == "general" else "persuasion/multitask"
    variables: Json = {"knowledge": knowledge, "reply_format": form.outline()}
    question = replace(run, task=PERSUASION).question(prompt, state, **variables)
    return run.ask(question, form), reply_turn(prompt, **variables)


@step(PERSUASION)
def detect_persuasion(state: MultitaskState, run: Run[MultitaskOptions]) -> Json:
    if is_scored(run):
        return score_strategies(state, run)
    answer, turn = ask_strategies(state, run, run.options.knowledge)
    if failed := failure(answer):
        return failed
    update: Json = {"reply": answer.text, "turns": [turn]}
    if strategies := strategies_of(answer):
        return update | {"persuasion": strategies}
    run.warn(NO_STRATEGIES)
    return update | {"status": "ok", "label": answer.label}


def _yet_to_detect(state: PerStrategyState) -> list[Json]:
    done = {each["strategy"] for each in state["persuasion"] or ()}
    return [{"strategy": each.id} for each in STRATEGIES if each.id not in done]


@step(PERSUASION, name="detect_persuasion", over=_yet_to_detect)
def detect_strategy(state: PerStrategyState, run: Run[PerStrategyOptions]) -> Json:
    """The strategy of this branch, or outside a fan-out all six."""
    form, found = Form(_YES_OR_NO, after=Reason), list[StrategyAnswer]()
    for strategy in (each for each in STRATEGIES if state.get("strategy", each.id) == each.id):
        question = run.question(
            "persuasion/per_strategy", state, strategy=strategy, reply_format=form.outline()
        )
        answer = run.ask(question, form)
        present = answer.label == "persuasion" if answer.label else None
        reason = answer.fields.get("explanation")
        found.append(
            StrategyAnswer(
                strategy=strategy.id, present=present, explanation=reason, status=answer.status
            )
        )
    return {"persuasion": found}


@step(PERSUASION)
def gather(state: MultitaskState, run: Run[ClassifyOptions]) -> Json:
    """The label. One strategy is enough for a yes, but a no needs all six."""
    answers = state["persuasion"]
    if not answers:
        # The model gave a bare label in place of the strategies.
        if state["label"]:
            return {"label": state["label"]}
        raise run.lacks("persuasion")
    strategies = [
        StrategyUse(strategy=a["strategy"], present=a["present"], explanation=a.get("explanation"))
        for a in answers
    ]
    failed = {a["strategy"]: a.get("status", "unparsed") for a in answers if a["present"] is None}
    run.warn(*(f"No answer on {name}: it was {status}." for name, status in failed.items()))
    present = [strategy for strategy in strategies if strategy["present"]]
    if failed and not present:
        return {"status": next(iter(failed.values())), "strategies": strategies}
    reasons = [why.rstrip(".") for s in present or strategies if (why := s.get("explanation"))]
    label = "persuasion" if present else "no_persuasion"
    names = ", ".join(each["strategy"].replace("_", " ") for each in present)
    reasons = reasons or ([f"It uses {names}"] if names else [])
    update: Json = {
        "status": "ok",
        "label": label,
        "reply_label": label,
        "strategies": strategies,
        "explanation": f"{'. '.join(reasons[:2])}." if run.options.explain and reasons else None,
    }
    if not state["turns"]:
        # The certainty query needs one conversation that holds all six answers.
        update |= {"reply": json.dumps(strategies), "turns": [reply_turn("persuasion/gathered")]}
    return update
