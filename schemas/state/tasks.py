"""The base state of each task. A scheme adds its own fields beside its steps."""

from typing import NotRequired

from typing_extensions import TypedDict

from .base import LabelState


class Shown(TypedDict):
    """An example that a prompt shows."""

    text: str
    label: str
    explanation: NotRequired[str | None]
    topic: NotRequired[str | None]
    focus: NotRequired[list[str]]
    id: NotRequired[str | None]
    score: NotRequired[float | None]


class StrategyUse(TypedDict):
    """Whether a text uses one persuasion strategy. `present` is None if that couldn't be read."""

    strategy: str
    present: bool | None
    explanation: NotRequired[str | None]


class FallacyState(LabelState):
    """The state of a fallacy graph."""

    focus: list[str] | None


class StanceState(LabelState):
    """The state of a stance graph."""

    topic: str | None
    thesis: str | None


class PersuasionState(LabelState):
    """The state of a persuasion graph."""

    strategies: list[StrategyUse] | None


class DisinformationState(LabelState):
    """The state of a disinformation graph."""

    strategies: list[StrategyUse] | None
