"""`Run`: what a step is given to work with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar
from uuid import uuid4

from ...models.backends.base import Settings
from ...models.form import Form
from ...models.loading import open_model
from ...models.model import Answer, Model
from ...schemas.errors import InputError
from ...schemas.options.base import ModelOptions, Options
from ...schemas.results import Message, Round
from ...schemas.state.base import Json, Turn
from .prompting import override_folders, render
from .task import Task

OptionsT = TypeVar("OptionsT", bound=Options, covariant=True)


class Graphs(Protocol):
    """The catalogue, as a step sees it."""

    def invoke(self, name: str, inputs: Json, options: Options, changes: Json) -> Json: ...

    def of_task(self, task: str) -> list[str]: ...


@dataclass(frozen=True)
class Resources:
    """What `build` was given that can't be an option, because no remote caller may set it."""

    # A store, its name or its folder.
    example_store: Any = None
    # The folder that overrides prompts, and the one that holds the scheme's own.
    prompts: Path | None = None
    scheme_prompts: Path | None = None
    # A folder of trained weights.
    weights: Path | None = None
    # LangChain retrievers, which are searched for evidence.
    sources: tuple[Any, ...] = ()
    middleware: tuple[Any, ...] = ()
    # None for a step that runs in a graph of the user's own.
    graphs: Graphs | None = None


@dataclass
class Run(Generic[OptionsT]):
    """One step's view of a call. What it asks and warns of is added to the state for it."""

    step: str
    options: OptionsT
    task: Task | None = None
    resources: Resources = field(default_factory=Resources)
    rounds: list[Round] = field(default_factory=list[Round])
    warnings: list[str] = field(default_factory=list[str])

    @cached_property
    def model(self) -> Model:
        return self.open(getattr(self.options, "model", None))

    def open(self, model: object) -> Model:
        """Any model, under this call's settings."""
        options = self.options
        if not isinstance(options, ModelOptions):
            return open_model(model)
        settings = Settings(
            options.temperature,
            options.max_tokens,
            options.reasoning_effort,
            options.timeout,
            options.top_p,
            options.sampled_tokens,
        )
        return open_model(model, settings)

    def warn(self, *warnings: str) -> None:
        """Add to the result's `warnings`."""
        self.warnings.extend(warnings)

    def prompt(self, name: str, state: Mapping[str, Any] | None = None, /, **variables: Any) -> str:
        """A prompt filled in from the state's fields, `options`, the task's variables and these."""
        known = {**(state or {}), "options": self.options}
        if self.task:
            known["answers"] = {c.id: c.answer for c in self.task.choices(self.options)}
            known |= self.task.variables(self.options)
        own = self.resources.scheme_prompts
        folders = (*override_folders(self.resources.prompts), *([own] if own else []))
        return render(name, known | variables, folders)

    def conversation(self, state: Mapping[str, Any], turns: Sequence[Turn] = ()) -> list[Message]:
        """The task's system message, and `turns` as they read with the state as it is now."""
        system = self.prompt(f"{self.task.name}/system", state) if self.task else None
        messages = [Message(role="system", content=system)] if system else []
        for turn in turns:
            if not isinstance(answer := state.get(turn["answer"]), str):
                raise self.lacks(turn["answer"])
            question = self.prompt(turn["prompt"], state, **turn.get("variables", {}))
            messages.append(Message(role="user", content=question))
            messages.append(Message(role="assistant", content=answer))
        return messages

    def question(
        self, prompt: str, state: Mapping[str, Any], /, after: Sequence[Turn] = (), **variables: Any
    ) -> list[Message]:
        """The messages that put `prompt` to a model, after the system message and those turns."""
        asked = Message(role="user", content=self.prompt(prompt, state, **variables))
        return [*self.conversation(state, after), asked]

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
        if instructions := getattr(self.options, "instructions", None):
            messages = _instructed(messages, instructions)
        asked = model or self.model
        answer = asked.ask(messages, form, step=self.step, length=length, shared=shared)
        self.rounds.extend(answer.rounds)
        self.warnings.extend(answer.warnings)
        return answer

    @property
    def graphs(self) -> Graphs:
        if self.resources.graphs is None:
            raise InputError(f"The step {self.step} runs other graphs, so it needs `build`.")
        return self.resources.graphs

    def invoke(self, graph: str, inputs: Json, **options: Any) -> Json:
        """The result of another graph, under this call's model, store and settings.

        Its model calls count as this step's. Its warnings are the caller's to pass on.
        """
        result = self.graphs.invoke(graph, inputs, self.options, options)
        self.rounds.extend(Round(**each) for each in result["transcript"] or ())
        return result

    def lacks(self, name: str) -> InputError:
        """The error for a field that an earlier step should have written."""
        return InputError(
            f"The step {self.step} needs `{name}` in the state. Run the step that writes it "
            "first, or set it yourself."
        )

    def recorded(self, update: Json) -> Json:
        """`update`, with the rounds and the warnings of this step."""
        rounds = [{"id": uuid4().hex} | each.model_dump(mode="json") for each in self.rounds]
        added = {"rounds": rounds, "warnings": self.warnings}
        whole = update | {k: [*(update.get(k) or ()), *new] for k, new in added.items() if new}
        # LangGraph would stream an empty update as None.
        return whole or {"warnings": []}


def _instructed(messages: list[Message], instructions: str) -> list[Message]:
    if messages[0]["role"] != "system":
        return [Message(role="system", content=instructions), *messages]
    system = f"{messages[0]['content']}\n\n{instructions}"
    return [Message(role="system", content=system), *messages[1:]]
