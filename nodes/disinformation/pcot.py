"""The disinformation task, and the steps of PCoT and its baselines."""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model

from ...models.form import Choice, prose
from ...schemas.inputs import TextInput
from ...schemas.options.base import ClassifyOptions
from ...schemas.options.schemes import DisinformationOptions, PcotOptions
from ...schemas.persuasion import STRATEGIES
from ...schemas.results import DisinformationResult
from ...schemas.state.base import Json, State
from ..core.prompting import render
from ..core.rounds import discuss, joined, verdict
from ..core.steps import Run, Step, Task, parts_of, step
from ..persuasion.strategies import NO_STRATEGIES, analysis_model, ask_strategies, findings

NO_FACT_CHECK = (
    "The disinformation verdict rests on rhetoric and the model's memory. No facts were checked, "
    "and 'not_flagged' doesn't mean true."
)
NO_PERSUASION = (
    "No persuasion was found in the text, and without it the verdict is far less reliable."
)
_MOST_QUESTIONS = 3
_CLEARED = ("not disinformation", "no disinformation", "real", "credible")
_YES_OR_NO = (Choice("disinformation", "Yes", ("fake",)), Choice("not_flagged", "No", _CLEARED))
# DeF-SpeC asks whether the text is real, so True clears it.
_REAL_OR_NOT = (
    Choice("not_flagged", "True", _CLEARED),
    Choice("disinformation", "False", ("fake",)),
)


class Reasoning(BaseModel):
    reasoning: str | None = prose("your steps, in under 60 words", 600)


class Rephrased(BaseModel):
    rephrased_question: str | None = prose("the question, restated and expanded", 400)


def _choices(options: ClassifyOptions) -> tuple[Choice, ...]:
    return _REAL_OR_NOT if getattr(options, "method", None) == "def_spec" else _YES_OR_NO


DISINFORMATION = Task(
    name="disinformation",
    input=TextInput,
    result=DisinformationResult,
    choices=_choices,
    variables=lambda _: {"strategies": STRATEGIES},
    caveats=lambda _: [NO_FACT_CHECK],
)


def classify_by_method(prompt: str) -> Step:
    def act(state: State, run: Run[DisinformationOptions]) -> Json:
        before = Reasoning if run.options.method == "z_cot" else None
        return verdict(state, run, prompt, before=before)[0]

    return Step("classify", act)


@step()
def detect_persuasion(state: State, run: Run[PcotOptions]) -> Json:
    """The first stage of PCoT. It stays out of the conversation, so the second starts a new one."""
    options = run.options
    _, answer = ask_strategies(
        state, run, options.knowledge, explained=options.strategy_explanations
    )
    if answer.status in ("refused", "truncated") or not answer.text:
        return joined([], answer)
    strategies = findings(answer)
    found = strategies or ([{"strategy": "persuasion", **answer.fields}] if answer.fields else None)
    if found is None:
        run.caveats.append(f"{NO_STRATEGIES} The verdict was asked for with it as it was.")
    elif not any(finding["present"] for finding in found):
        run.caveats.append(NO_PERSUASION)
    analysis = render("persuasion/analysis", findings=found) if found else answer.text
    return {"material": {"analysis": analysis}, "outcome": {"strategies": strategies}}


@step()
def detect_and_classify(state: State, run: Run[DisinformationOptions]) -> Json:
    before = _analysis_then_reasoning() if run.options.method == "z_cot" else analysis_model(True)
    update, answer = verdict(state, run, "disinformation/single_step", before=before)
    strategies = update["outcome"]["strategies"] = findings(answer)
    if strategies and not any(strategy["present"] for strategy in strategies):
        run.caveats.append(NO_PERSUASION)
    elif not strategies and answer.status == "ok":
        run.caveats.append(NO_STRATEGIES)
    return update


@cache
def _analysis_then_reasoning() -> type[BaseModel]:
    return create_model("ReasonedAnalysis", __base__=(Reasoning, analysis_model(True)))


@step()
def rephrase_and_classify(state: State, run: Run[ClassifyOptions]) -> Json:
    return verdict(state, run, "disinformation/rephrase", before=Rephrased)[0]


draft = discuss("draft", "disinformation/draft", length=100)
plan_questions = discuss("plan_questions", "disinformation/plan_questions", length=120)


def _questions(state: State, _: Run[Any]) -> list[str]:
    plan = state["conversation"][-1]["content"]
    lines = [re.sub(r"^\W*(?:\d+[.)])?\W*", "", line).strip() for line in plan.splitlines()]
    return ([line for line in lines if "?" in line] or list(filter(None, lines)))[:_MOST_QUESTIONS]


@step(over=_questions)
def answer_question(state: State, run: Run[Any]) -> Json:
    """In a conversation of its own, so that the draft can't sway the answer."""
    question = run.prompt("disinformation/answer_question", state, question=run.branch)
    answer = run.ask(run.continued(state, question, fresh=True), length=80)
    if answer.status != "ok":
        run.caveats.append(f"A verification question got no answer: it was {answer.status}.")
    return {"question": run.branch, "answer": answer.text if answer.status == "ok" else None}


def _classify_verified(state: State, run: Run[ClassifyOptions]) -> Json:
    checks = [part for part in parts_of(state, answer_question) if part["answer"]]
    return verdict(state, run, "disinformation/verified", checks=checks)[0]


classify_verified = Step("classify", _classify_verified)
