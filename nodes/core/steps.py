"""What a step is, and what it is given to work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from ...models.backends.base import Settings
from ...models.form import Choice, Form
from ...models.loading import open_model
from ...models.model import Answer, Model
from ...schemas.options.base import ModelOptions, Options
from ...schemas.results import Message, Round
from ...schemas.state.base import Json, State
from .prompting import render

OptionsT = TypeVar("OptionsT", bound=Options, covariant=True)


@dataclass(frozen=True)
class Task:
    """What all schemes for one job share. Its system message is `prompts/<name>/system.jinja`."""

    name: str
    input: type[BaseModel]
    result: type[BaseModel]
    # Each of these takes the options of the call.
    choices: Callable[[Any], tuple[Choice, ...]] = lambda _: ()
    variables: Callable[[Any], Json] = lambda _: {}
    caveats: Callable[[Any], list[str]] = lambda _: []


@dataclass
class Run(Generic[OptionsT]):
    """One step's view of a call. What it asks and warns of is added to the state for it."""

    scheme: str
    task: Task
    step: str
    options: OptionsT
    # What `build` was given: a store, its name or folder, or None.
    example_store: Any = None
    # In a fan-out, this branch's item.
    branch: Any = None
    rounds: list[Round] = field(default_factory=list[Round])
    caveats: list[str] = field(default_factory=list[str])

    @cached_property
    def model(self) -> Model:
        return self.open(getattr(self.options, "model", None))

    def open(self, model: object) -> Model:
        """Any model, under this call's settings."""
        options = self.options
        if not isinstance(options, ModelOptions):
            return open_model(model)
        return open_model(
            model,
            Settings(
                options.temperature, options.max_tokens, options.reasoning_effort, options.timeout
            ),
        )

    def prompt(self, name: str, state: State, **variables: Any) -> str:
        """A prompt. It sees `options`, the input's keys, the task's variables and the material."""
        known = self.task.variables(self.options) | state["request"] | state["material"]
        return render(name, **known | {"options": self.options} | variables)

    def continued(self, state: State, question: str, *, fresh: bool = False) -> list[Message]:
        """The conversation so far, or a fresh one, with `question` as its next turn."""
        earlier = [] if fresh else state["conversation"]
        if not earlier:
            system = self.prompt(f"{self.task.name}/system", state)
            earlier = [Message(role="system", content=system)]
        return [*earlier, Message(role="user", content=question)]

    def ask(
        self,
        messages: list[Message],
        form: Form | None = None,
        *,
        length: int = 512,
        shared: bool = False,
        model: Model | None = None,
    ) -> Answer:
        """The answer of `model`, or of the call's own (see `Model.ask`). Threads may share it."""
        asked = model or self.model
        answer = asked.ask(messages, form, step=self.step, length=length, shared=shared)
        self.rounds.extend(answer.rounds)
        self.caveats.extend(answer.warnings)
        return answer


@dataclass(frozen=True)
class Step:
    """A node of a graph: it returns an update of the state, and does one thing."""

    name: str
    act: Callable[[Any, Run[Any]], Json]
    # It is passed over unless this holds.
    when: Callable[[Any, Run[Any]], bool] | None = None
    # It runs once for each of these JSON items, in parallel, and each update goes to `parts`.
    over: Callable[[Any, Run[Any]], Sequence[Any]] | None = None


def step(
    *,
    when: Callable[[Any, Run[Any]], bool] | None = None,
    over: Callable[[Any, Run[Any]], Sequence[Any]] | None = None,
) -> Callable[[Callable[[Any, Run[Any]], Json]], Step]:
    """Make a step of a function, under the function's name."""
    return lambda act: Step(act.__name__, act, when, over)


def parts_of(state: State, fan_out: Step) -> list[Json]:
    """What the branches of a fan-out returned, in the order of its items."""
    parts = [part for part in state["parts"] if part["step"] == fan_out.name]
    return sorted(parts, key=lambda part: part["index"])
