"""From a scheme's steps to a LangGraph. Routers read the state, and nothing else."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, get_origin

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from typing_extensions import TypedDict

from ...nodes.core.fields import checked, fields_of
from ...nodes.core.lifecycle import finish, prepare
from ...nodes.core.steps import StepSpec, has_failed
from ...schemas.state.base import Json, State
from .binding import Binding
from .graph import Builder
from .scheme import Scheme

AnyBuilder = StateGraph[Any, Any, Any, Any]


def wire(binding: Binding) -> Builder:
    """prepare, the scheme's steps, the route that they chose if it has any, and finish."""
    scheme = binding.scheme
    builder = new_builder(binding)
    chain(builder, binding, scheme.specs, "prepare", None if scheme.routes else "finish")
    for route in scheme.routes:
        inner: AnyBuilder = StateGraph(state_of(route))
        chain(inner, binding, route.specs, START, END)
        builder.add_node(route.name, inner.compile(name=route.name))
        builder.add_edge(route.name, "finish")
    if scheme.routes:
        names, last = [route.name for route in scheme.routes], scheme.specs[-1]

        def routed(state: Any) -> str:
            return checked(state, last.state, None)["routed_to"] or names[0]

        builder.add_conditional_edges(last.name, routed, names)
    return builder


def new_builder(binding: Binding) -> Builder:
    """A graph of just `prepare`, at its start, and `finish`, at its end."""
    scheme, task = binding.scheme, binding.scheme.task
    state = state_of(scheme)
    first = partial(prepare, task=task, fields=fields_of(state), steps=_all_steps(scheme))
    last = partial(finish, task=task, scheme=scheme.name)
    builder = Builder(binding, state)
    for name, act in (("prepare", first), ("finish", last)):
        builder.add_node(name, binding.unchecked_node(name, act))
    builder.add_edge(START, "prepare").add_edge("finish", END)
    return builder


def state_of(scheme: Scheme) -> Any:
    """The fields of the task's input, state and result, and those of every step."""
    task = scheme.task
    fields: Json = {name: field.annotation for name, field in task.input.model_fields.items()}
    for state in (State, task.state, *(each.state for each in _all_steps(scheme))):
        # A field keeps its reducer, whichever step declared it.
        fields |= {k: v for k, v in fields_of(state).items() if not _has_reducer(fields.get(k))}
    for name, field in task.result.model_fields.items():
        fields.setdefault(name, field.annotation)
    fields["skip"] = list[str]
    return TypedDict(f"{scheme.name.title().replace('_', '')}State", fields, total=False)  # pyright: ignore


def chain(
    builder: AnyBuilder, binding: Binding, steps: Sequence[StepSpec], after: str, then: str | None
) -> None:
    """Add `steps` in a row between two nodes. The step after a fan-out must always run."""
    for step in steps:
        builder.add_node(step.name, binding.node(step))
    for index, source in enumerate([after, *(step.name for step in steps)]):
        _link(builder, source, steps[index:], then)


def _link(builder: AnyBuilder, source: str, later: Sequence[StepSpec], then: str | None) -> None:
    """Lead from `source` to the first of the later steps that has something to do."""
    optional: list[StepSpec] = []
    for step in later:
        if not step.is_optional:
            then = step.name
            break
        optional.append(step)
    if then is None:
        return
    if not optional:
        builder.add_edge(source, then)
        return

    def onward(state: Any) -> str | list[Send]:
        for step in () if has_failed(state) else optional:
            if step.name in (state.get("skip") or ()):
                continue
            known = checked(state, step.state, None)
            if step.when and not step.when(known):
                continue
            if not step.over:
                return step.name
            if branches := step.over(known):
                return [Send(step.name, known | {"rounds": []} | each) for each in branches]
        return then

    builder.add_conditional_edges(source, onward, [*(step.name for step in optional), then])


def _all_steps(scheme: Scheme) -> list[StepSpec]:
    return [each for part in (scheme, *scheme.routes) for each in part.specs]


def _has_reducer(annotation: Any) -> bool:
    return get_origin(annotation) is Annotated and callable(annotation.__metadata__[-1])
