"""From a scheme's steps to a LangGraph."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from pydantic import BaseModel
from typing_extensions import TypedDict

from ...nodes.core.lifecycle import finish, prepare
from ...nodes.core.steps import Step
from ...schemas.state.base import State
from .binding import Binding

Builder = StateGraph[Any, Any, Any, Any]


def wire(binding: Binding) -> Builder:
    """prepare, the scheme's steps, the route that they chose if it has any, and finish."""
    scheme = binding.scheme
    builder = new_builder(binding)
    steps = [prepare, *map(_unless_failed, scheme.steps)]
    add_step(builder, binding, finish)
    if not scheme.routes:
        chain(builder, binding, steps, then=finish.name)
        return builder
    chain(builder, binding, steps, then=None)
    for route in scheme.routes:
        inner: Builder = StateGraph(State)
        chain(inner, binding, list(map(_unless_failed, route.steps)), then=END)
        builder.add_node(route.name, inner.compile(name=route.name))
        builder.add_edge(route.name, finish.name)
    builder.add_conditional_edges(
        steps[-1].name, lambda state: state["outcome"]["routed_to"], [r.name for r in scheme.routes]
    )
    return builder


def new_builder(binding: Binding, state: type = State) -> Builder:
    """An empty graph over `state`, with the scheme's input, options and result as its schemas."""
    task = binding.scheme.task
    return StateGraph(
        _with_ends(state, task.input, task.result),
        context_schema=binding.scheme.options,
        input_schema=task.input,
        output_schema=task.result,
    )


def add_step(builder: Builder, binding: Binding, step: Step) -> None:
    builder.add_node(step.name, binding.node(step))


def chain(
    builder: Builder,
    binding: Binding,
    steps: Sequence[Step],
    *,
    then: str | None,
    after: str = START,
) -> None:
    """Add `steps` in a row between two nodes. The step after a fan-out must always run."""
    for step in steps:
        add_step(builder, binding, step)
    for index, source in enumerate([after, *(step.name for step in steps)]):
        _link(builder, binding, source, steps[index:], then)


def _link(
    builder: Builder, binding: Binding, source: str, later: Sequence[Step], then: str | None
) -> None:
    """Lead from `source` to the first of the later steps that has something to do."""
    optional: list[Step] = []
    for step in later:
        if not (step.when or step.over):
            then = step.name
            break
        optional.append(step)
    if then is None:
        return
    if not optional:
        builder.add_edge(source, then)
        return

    def onward(state: Any) -> str | list[Send]:
        for step in () if _has_failed(state) else optional:
            run = binding.run(step.name)
            if step.when and not step.when(state, run):
                continue
            if not step.over:
                return step.name
            if items := list(enumerate(step.over(state, run))):
                return [Send(step.name, state | {"index": i, "branch": item}) for i, item in items]
        return then

    targets = [*(step.name for step in optional), then]
    builder.add_conditional_edges(source, onward, targets)


def _has_failed(state: Any) -> bool:
    return state.get("outcome", {}).get("status", "ok") != "ok"


def _unless_failed(step: Step) -> Step:
    """Once a round has failed, the steps after it do nothing, so no label can follow."""
    return replace(step, act=lambda state, run: {} if _has_failed(state) else step.act(state, run))


@cache
def _with_ends(state: type, given: type[BaseModel], result: type[BaseModel]) -> Any:
    fields: dict[str, Any] = {name: field.annotation for name, field in result.model_fields.items()}
    # An input lasts one step, or a reused thread would fill omitted ones from an earlier call.
    for name, field in given.model_fields.items():
        fields[name] = Annotated[field.annotation, EphemeralValue]
    return TypedDict("State", fields | state.__annotations__, total=False)  # pyright: ignore
