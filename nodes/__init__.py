"""The steps that graphs are made of, and the helpers for writing your own."""

from .core.conversation import ask_label, certainty_step, discuss
from .core.run import Run
from .core.steps import step
from .core.task import Task

__all__ = ["Run", "Task", "ask_label", "certainty_step", "discuss", "step"]
