"""The six strategies from a model's probabilities.

Asked to write six answers in a row, a small model says no to nearly all. Asked about one at a
time, it ranks texts fairly well, but leans to yes for some strategies and to no for others.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...models.form import Choice, Form
from ...models.loading import DEFAULT_MODEL
from ...schemas.persuasion import STRATEGIES
from ...schemas.state.base import Json
from ...schemas.state.tasks import StrategyUse
from ..core.run import Run
from .task import PERSUASION

_FORM = Form((Choice("yes", "Yes", ("true",)), Choice("no", "No", ("false",))))
# For the default model, from dev rows: see docs/benchmarks.md.
_THRESHOLDS = {
    "attack_on_reputation": 0.1,
    "justification": 0.1,
    "simplification": 0.8,
    "distraction": 0.8,
    "call": 0.8,
    "manipulative_wording": 0.95,
}


def is_scored(run: Run[Any]) -> bool:
    options = run.options
    usual = options.answers == "auto" and run.model.name == DEFAULT_MODEL
    return options.knowledge != "general" and (usual or options.answers == "scored")


def score_strategies(state: Mapping[str, Any], run: Run[Any]) -> Json:
    """An update with the six answers, or a failure. The prompts differ only at the end."""
    found: list[StrategyUse] = []
    known: Any = {"knowledge": run.options.knowledge, "reply_format": _FORM.outline()}
    asking = replace(run, task=PERSUASION)
    for each in STRATEGIES:
        answer = run.ask(asking.question("persuasion/scored", state, strategy=each, **known), _FORM)
        if answer.status != "ok":
            return {"status": answer.status}
        present = answer.label == "yes"
        if answer.probabilities and run.model.name == DEFAULT_MODEL:
            present = answer.probabilities["yes"] > _THRESHOLDS[each.id]
        found.append(StrategyUse(strategy=each.id, present=present, explanation=None))
    return {"persuasion": found}
