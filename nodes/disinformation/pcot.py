"""PCoT: find the persuasion in a text, then judge it with that analysis at hand."""

from functools import cache

from pydantic import BaseModel, create_model

from ...schemas.options.schemes import DisinformationOptions, PcotOptions
from ...schemas.state.base import Json
from ...schemas.state.tasks import DisinformationState, StrategyUse
from ..core.conversation import ask_form, label_form
from ..core.run import Run
from ..core.steps import step
from ..persuasion.forms import NO_STRATEGIES, analysis_model, strategies_of
from ..persuasion.scoring import is_scored, score_strategies
from ..persuasion.strategies import ask_strategies
from .direct import Reasoning, at_threshold, method_form
from .task import DISINFORMATION

NO_PERSUASION = (
    "No persuasion was found in the text, and without it the verdict is far less reliable."
)
# Shown an analysis, the default model ranks texts as well as before, but says yes even less.
# This is from dev rows: see docs/benchmarks.md.
_THRESHOLD = 0.002


class PcotState(DisinformationState):
    # The first stage's analysis, or its raw reply if that couldn't be read.
    persuasion: list[StrategyUse] | str


@step(DISINFORMATION)
def detect_persuasion(state: PcotState, run: Run[PcotOptions]) -> Json:
    options = run.options
    if is_scored(run):
        return score_strategies(state, run)
    answer, _ = ask_strategies(
        state, run, options.knowledge, explained=options.strategy_explanations
    )
    if answer.status in ("refused", "truncated") or not answer.text:
        return {"status": answer.status}
    general = [{"strategy": "persuasion", **answer.fields}] if answer.fields else None
    return {"persuasion": strategies_of(answer) or general or answer.text}


@step(DISINFORMATION, needs=("persuasion",))
def classify(state: PcotState, run: Run[DisinformationOptions]) -> Json:
    """The second stage starts a new conversation."""
    found = state["persuasion"]
    if isinstance(found, str):
        run.warn(f"{NO_STRATEGIES} The verdict was asked for with it as it was.")
    elif not any(each["present"] for each in found):
        run.warn(NO_PERSUASION)
    update, _ = ask_form(state, run, "disinformation/pcot", method_form(run))
    named = [] if isinstance(found, str) else [s for s in found if s["strategy"] != "persuasion"]
    return at_threshold(update, run, _THRESHOLD) | {"strategies": named or None}


@step(DISINFORMATION)
def detect_and_classify(state: DisinformationState, run: Run[DisinformationOptions]) -> Json:
    before = _analysis_then_reasoning() if run.options.method == "z_cot" else analysis_model(True)
    form = label_form(run, before=before)
    update, answer = ask_form(state, run, "disinformation/single_step", form)
    strategies = strategies_of(answer)
    if strategies and not any(strategy["present"] for strategy in strategies):
        run.warn(NO_PERSUASION)
    elif not strategies and answer.status == "ok":
        run.warn(NO_STRATEGIES)
    return update | {"strategies": strategies}


@cache
def _analysis_then_reasoning() -> type[BaseModel]:
    return create_model("ReasonedAnalysis", __base__=(Reasoning, analysis_model(True)))
