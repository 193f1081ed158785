"""A whole document checked, by the other graphs working on its pieces."""

from typing import Any

from langgraph.graph import END, StateGraph
from langgraph.types import Send

from ..nodes.check import fallacies, rhetoric
from ..nodes.check.branches import BranchState, CheckRun, Report, counted
from ..nodes.check.merging import merge
from ..nodes.check.splitting import fetch, split
from ..nodes.core.lifecycle import finish, prepare
from ..nodes.core.steps import Task
from ..nodes.fallacy.classifier import UNCALIBRATED
from ..nodes.fallacy.fused import MODEL_LEADS
from ..schemas.check import CheckInput, CheckOptions, CheckResult
from ..schemas.errors import unknown
from ..schemas.options.base import ModelOptions
from ..schemas.results import Round
from ..schemas.state.base import Json
from .core.binding import Binding
from .core.scheme import Scheme
from .core.wiring import Builder, add_step, chain, new_builder

_HANDED_DOWN = (*ModelOptions.model_fields, "taxonomy", "genre", "store")
_UNCALIBRATED = (UNCALIBRATED, MODEL_LEADS)
_RANKING = (
    "Confidences are not calibrated. They rank the findings, and are no chance of being right."
)


def _wire(binding: Binding) -> Builder:
    _check_detector(binding.defaults)
    builder = new_builder(binding)
    screen = fallacies.screen(_run_graph)
    chain(builder, binding, [prepare, fetch, split, screen], then=None)
    branches = {
        "passages": [fallacies.judge(_run_graph), fallacies.second_look, fallacies.report],
        "rhetoric": [rhetoric.persuasion(_run_graph), rhetoric.disinformation],
        "stance": [rhetoric.stance(_run_graph)],
    }
    # Each piece goes through a subgraph of its own, so that no finding waits for other pieces.
    for name, steps in branches.items():
        inner: Builder = StateGraph(BranchState, output_schema=Report)
        chain(inner, binding, [*steps[:-1], counted(steps[-1])], then=END)
        builder.add_node(f"check_{name}", inner.compile(checkpointer=False, name=name))
        builder.add_edge(f"check_{name}", merge.name)

    def fan_out(state: Any) -> list[Send] | str:
        _check_detector(binding.run(screen.name).options)
        pieces = [(name, piece) for name in branches for piece in state["material"][name]]
        total = {"pieces": len(pieces)}
        sends = [Send(f"check_{name}", {"branch": piece | total}) for name, piece in pieces]
        return sends or merge.name

    targets = [*(f"check_{name}" for name in branches), merge.name]
    builder.add_conditional_edges(screen.name, fan_out, targets)
    add_step(builder, binding, merge)
    chain(builder, binding, [finish], after=merge.name, then=END)
    return builder


def _check_detector(options: Any) -> None:
    from .core.registry import catalogue

    detectors = [name for name, scheme in catalogue.items() if scheme.task.name == "fallacy"]
    if not options.quick and options.detector not in detectors:
        raise unknown("detector", options.detector, detectors)


def _run_graph(run: CheckRun, name: str, inputs: Json, **options: Any) -> Json:
    """The result of another graph, whose calls and warnings count as the check's own."""
    # Imported here, because the catalogue holds this graph too.
    from .core.building import build
    from .core.registry import catalogue

    given = {key: value for key, value in run.options if key in _HANDED_DOWN}
    given |= {"transcript": True, **options}
    known = {key: given[key] for key in given if key in catalogue[name].options.model_fields}
    graph = build(name, example_store=run.example_store, checkpointer=False, **known)
    result = graph.invoke(inputs)
    run.rounds.extend(Round(**each) for each in result["transcript"] or ())
    # The advice to calibrate doesn't carry over: it would change the thresholds' scale.
    run.caveats.extend(_RANKING if each in _UNCALIBRATED else each for each in result["warnings"])
    return result


CHECK = Scheme(
    name="check",
    summary="Check a whole document: where its fallacies and its persuasion are, and whether its "
    "rhetoric is that of disinformation.",
    source="Ours",
    task=Task(name="check", input=CheckInput, result=CheckResult),
    options=CheckOptions,
    calls="1 to 3 a passage, 2 for every 5,000 characters, and 1 a persuasion finding",
    wire=_wire,
)

SCHEMES = (CHECK,)
