"""The answers that a model gives about the six strategies."""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model, model_validator

from ...models.form import prose
from ...models.model import Answer
from ...schemas.persuasion import STRATEGIES
from ...schemas.state.base import Json
from ...schemas.state.tasks import StrategyUse

NO_STRATEGIES = "The model's answer on each strategy couldn't be read."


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


def strategies_of(answer: Answer) -> list[StrategyUse] | None:
    """The six strategies, if the answer has them."""
    if STRATEGIES[0].id not in answer.fields:
        return None
    return [{"strategy": s.id, "explanation": None} | answer.fields[s.id] for s in STRATEGIES]
