"""The declaration of a graph."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...nodes.core.steps import Step, StepSpec
from ...nodes.core.task import Task
from ...schemas.options.base import Options


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """An entry of the catalogue. The command line, the server and the docs all follow from it."""

    name: str
    summary: str
    task: Task
    # Run in order, between `prepare` and `finish`. The state has the fields of them all.
    steps: tuple[Step[Any], ...] = ()
    # By default the task's.
    options: type[Options] = Options
    # The folder that holds its own prompts.
    prompts: Path | None = None
    # The paper and section that it comes from.
    source: str = ""
    # How many model calls one text takes.
    calls: str = ""
    # Where it differs from the paper, and why.
    departures: str = ""
    # Fields that settle the result with no further look at the text. Once one of them or `status`
    # is set, an edit of the input starts the call again.
    settled_by: tuple[str, ...] = ()
    # Takes a call's options and the `Resources`, and fills in the defaults that depend on others.
    resolve: Callable[[Any, Any], Options] = lambda options, _: options
    # After the steps, the one of these that they name in `routed_to` runs as a subgraph.
    routes: tuple["Scheme", ...] = ()
    # For a graph of another shape: takes the `Binding`, and gives the `StateGraph`.
    wire: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", self.name):
            raise ValueError(f"A scheme's name is in lower_snake_case, unlike {self.name!r}.")
        if not all(hasattr(each, "spec") for each in self.steps) or not (self.steps or self.wire):
            raise ValueError(f"{self.name} needs steps, each a function under @step.")
        names = ["prepare", *(each.__name__ for each in self.steps), "finish"]
        if len(set(names)) < len(names):
            raise ValueError(f"The steps of {self.name} need different names: {', '.join(names)}.")
        if self.options is Options:
            object.__setattr__(self, "options", self.task.options)

    @property
    def specs(self) -> tuple[StepSpec, ...]:
        """Its steps. One that names no task has the scheme's."""
        return tuple(replace(s.spec, task=s.spec.task or self.task) for s in self.steps)
