"""`step`: a function over a typed state, which any `StateGraph` takes as a node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, cast, get_args, get_type_hints

from langgraph.runtime import Runtime

from ...models.scope import current_scope
from ...schemas.errors import RhetographError
from ...schemas.options.base import Options
from ...schemas.state.base import Json
from .fields import checked, fields_of
from .run import Resources, Run
from .task import Task

StateT = TypeVar("StateT")
StateT_contra = TypeVar("StateT_contra", contravariant=True)


@dataclass(frozen=True, kw_only=True)
class StepSpec:
    """What a step does, and when. See `step`."""

    name: str
    act: Callable[[Any, Run[Any]], Mapping[str, Any]]
    state: type
    options: type[Options]
    task: Task | None = None
    needs: tuple[str, ...] = ()
    enabled: Callable[[Run[Any]], bool] | None = None
    when: Callable[[Any], bool] | None = None
    over: Callable[[Any], Sequence[Json]] | None = None

    @property
    def is_optional(self) -> bool:
        return bool(self.enabled or self.when or self.over)

    def run(self, state: Mapping[str, Any], options: Options, resources: Resources) -> Json:
        """The update. After a failed round it adds nothing, so that no label can follow."""
        current_scope().progress(self.name)
        run, fields = Run(self.name, options, self.task, resources), fields_of(self.state)
        has_input = self.task and self.task.input.model_fields.keys() <= fields.keys()
        known = checked(state, self.state, self.task.input if self.task and has_input else None)
        if has_failed(known) or (self.when and not self.when(known)):
            return run.recorded({})
        if self.enabled and not self.enabled(run):
            return run.recorded({})
        for name in self.needs:
            if known[name] is None:
                raise run.lacks(name)
        update = dict(self.act(known, run))
        for name in update.keys() - fields.keys():
            raise RhetographError(
                f"The step {self.name} wrote {name!r}, which {self.state.__name__} lacks. Add "
                "that field to the class."
            )
        return run.recorded(update)


class Step(Protocol[StateT_contra]):
    """A node function. Its options are the fields of the graph's context that have their names."""

    __name__: str
    spec: StepSpec

    def __call__(self, state: StateT_contra, runtime: Runtime[Any] | None = None) -> Json: ...


def step(
    task: Task | None = None,
    *,
    name: str | None = None,
    needs: tuple[str, ...] = (),
    enabled: Callable[[Run[Any]], bool] | None = None,
    when: Callable[[Any], bool] | None = None,
    over: Callable[[Any], Sequence[Json]] | None = None,
) -> Callable[[Callable[[StateT, Run[Any]], Mapping[str, Any]]], Step[StateT]]:
    """Make a node of `def f(state: YourState, run: Run[YourOptions])`, which returns an update.

    The state is checked against its class first. `task` gives the system message and the labels.
    `needs` names the fields that an earlier step must have written. The step is passed over unless
    `enabled` holds for the call's options and `when` for the state. With `over`, a scheme runs it
    in parallel, once for each of the dicts that `over` gives, with that dict added to the state.
    `over` must leave out the work that the state shows as done.
    """

    def decorate(act: Callable[[StateT, Run[Any]], Mapping[str, Any]]) -> Step[StateT]:
        hints = [hint for key, hint in get_type_hints(act).items() if key != "return"]
        if len(hints) != 2:
            raise TypeError(f"Annotate it: def {act.__name__}(state: YourState, run: Run[Options])")
        named = [each for each in get_args(hints[1]) if each is not Any]
        spec = StepSpec(
            name=name or act.__name__,
            act=act,
            state=hints[0],
            options=named[0] if named else task.options if task else Options,
            task=task,
            needs=needs,
            enabled=enabled,
            when=when,
            over=over,
        )
        return as_function(spec)

    return decorate


def as_function(spec: StepSpec) -> Step[Any]:
    def node(state: Any, runtime: Runtime[Any] | None = None) -> Json:
        options = _options_in(runtime and runtime.context, spec.options)
        return spec.run(state, options, Resources())

    node.__name__ = node.__qualname__ = spec.name
    node.__doc__, node.__module__ = spec.act.__doc__, spec.act.__module__
    # LangGraph reads these, to add the step's fields to a graph and to pass the runtime.
    node.__annotations__.update(state=spec.state, runtime=Runtime[Any])
    made = cast(Step[Any], node)
    made.spec = spec
    return made


def has_failed(state: Mapping[str, Any]) -> bool:
    return state.get("status") not in (None, "ok")


def _options_in(context: Any, kind: type[Options]) -> Options:
    if isinstance(context, kind):
        return context
    if not isinstance(context, Mapping):
        context = {key: getattr(context, key) for key in kind.model_fields if hasattr(context, key)}
    return kind.model_validate({key: context[key] for key in kind.model_fields if key in context})
