"""Chain-of-Verification: draft a verdict, question it, answer apart, then decide."""

import re
from typing import Annotated

from typing_extensions import TypedDict

from ...schemas.options.base import ClassifyOptions
from ...schemas.state.base import Json
from ...schemas.state.reducers import merge_by
from ...schemas.state.tasks import DisinformationState
from ..core.conversation import ask_label, discuss
from ..core.run import Run
from ..core.steps import step
from .task import DISINFORMATION

_MOST_QUESTIONS = 3
_DRAFTING = ("disinformation/draft", "draft")
_PLANNING = ("disinformation/plan_questions", "questions")


class Verification(TypedDict):
    question: str
    answer: str | None


class CoveState(DisinformationState):
    draft: str
    # One to a line.
    questions: str
    verifications: Annotated[list[Verification], merge_by("question")]


@step(DISINFORMATION)
def draft(state: CoveState, run: Run[ClassifyOptions]) -> Json:
    return discuss(state, run, *_DRAFTING, length=100)


@step(DISINFORMATION)
def plan_questions(state: CoveState, run: Run[ClassifyOptions]) -> Json:
    return discuss(state, run, *_PLANNING, after=[_DRAFTING], length=120)


def _questions(state: CoveState) -> list[str]:
    plan = (state["questions"] or "").splitlines()
    lines = list(dict.fromkeys(re.sub(r"^\W*(?:\d+[.)])?\W*", "", line).strip() for line in plan))
    return ([line for line in lines if "?" in line] or list(filter(None, lines)))[:_MOST_QUESTIONS]


def _yet_to_answer(state: CoveState) -> list[Json]:
    done = {each["question"] for each in state["verifications"] or ()}
    return [{"asked": [question]} for question in _questions(state) if question not in done]


@step(DISINFORMATION, over=_yet_to_answer)
def answer_question(state: CoveState, run: Run[ClassifyOptions]) -> Json:
    """Each in a conversation of its own, so that the draft can't sway the answer."""
    found: list[Verification] = []
    for question in state.get("asked") or _questions(state):
        messages = run.question("disinformation/answer_question", state, question=question)
        answer = run.ask(messages, length=80)
        if answer.status != "ok":
            run.warn(f"A verification question got no answer: it was {answer.status}.")
        text = answer.text if answer.status == "ok" else None
        found.append(Verification(question=question, answer=text))
    return {"verifications": found}


@step(DISINFORMATION)
def classify(state: CoveState, run: Run[ClassifyOptions]) -> Json:
    questions, earlier = _questions(state), [_DRAFTING, _PLANNING]
    checks = [v for v in state["verifications"] or () if v["answer"] and v["question"] in questions]
    return ask_label(state, run, "disinformation/verified", after=earlier, checks=checks)
