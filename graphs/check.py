"""A whole document checked, by the other graphs working on its pieces."""

import re
from itertools import groupby
from typing import Any, cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from ..nodes.check.claims import ClaimsBranchState, find_claims, verify_claims
from ..nodes.check.engine import with_engine
from ..nodes.check.fallacies import PassageState, judge, report, screen, second_look
from ..nodes.check.merging import merge
from ..nodes.check.rhetoric import (
    RhetoricState,
    SideState,
    disinformation,
    persuasion_spans,
    stance,
)
from ..nodes.check.scanning import ScanState, scan, write_reasons
from ..nodes.check.splitting import check_detector, fetch, split
from ..nodes.check.state import CHECK, CheckState, Reports
from ..nodes.check.thresholds import STORE_GRAPH
from ..nodes.core.fields import checked
from ..nodes.core.steps import Step
from ..readers.conversations.transcripts import spoken, turns
from ..schemas.check import CheckOptions
from .core.binding import Binding
from .core.graph import Builder
from .core.inner import InnerGraphs
from .core.scheme import Scheme
from .core.subgraphs import Branch, recast
from .core.wiring import AnyBuilder, chain, new_builder

_BRANCHES = ("check_encoder", "check_passages", "check_rhetoric", "check_stance", "check_claims")
# LangGraph's cost for a step grows with the square of its branches, so further pieces share them.
_MOST_BRANCHES = 128


def _wire(binding: Binding) -> Builder:
    options = cast(CheckOptions, binding.defaults)
    with_engine(options, binding.resources)
    graphs = cast(InnerGraphs, binding.resources.graphs)
    check_detector(options, graphs)
    encoder = _branch(binding, "encoder", ScanState, scan, write_reasons)
    passages = _branch(binding, "passages", PassageState, judge, second_look, report)
    rhetoric = _branch(binding, "rhetoric", RhetoricState, persuasion_spans, disinformation)
    sides = _branch(binding, "stance", SideState, stance)
    claims = _branch(binding, "claims", ClaimsBranchState, find_claims, verify_claims)
    # LangGraph can't find a graph that a step picks by name, and `xray` should show it.
    passages.nodes["judge"].subgraphs = [graphs[STORE_GRAPH if options.quick else options.detector]]
    rhetoric.nodes["persuasion_spans"].subgraphs = [graphs["persuasion_spans"]]

    builder = new_builder(binding)
    *reading, last = binding.scheme.specs
    chain(builder, binding, reading, "prepare", None)
    builder.add_node(last.name, binding.node(last)).add_edge(last.name, "finish")
    # Each piece goes through a subgraph of its own, so that no finding waits for other pieces.
    for name, branch in zip(_BRANCHES, (encoder, passages, rhetoric, sides, claims), strict=True):
        builder.add_node(name, branch).add_edge(name, last.name)
    builder.add_conditional_edges(reading[-1].name, _fan_out, [*_BRANCHES, last.name])
    return builder


def _branch(
    binding: Binding, name: str, state: type, *steps: Step[Any]
) -> CompiledStateGraph[Any, Any, Any, Any]:
    builder: AnyBuilder = StateGraph(state, output_schema=Reports)
    chain(builder, binding, [each.spec for each in steps], START, END)
    return recast(builder.compile(name=name), Branch)


def _fan_out(state: Any) -> list[Send] | str:
    """A branch for each piece that has no report yet."""
    known = checked(state, CheckState, None)
    done = {(report["check"], report["start"]) for report in known["reports"] or ()}

    def unread(field: str, *checks: str) -> list[Any]:
        pieces = known[field] or ()
        return [each for each in pieces if not any((c, each["start"]) in done for c in checks)]

    text = spoken(known["text"] or "", turns(known["text"] or ""))
    by_encoder = known["engine"] == "encoder" and bool(re.search(r"\w", text))
    checks = set[str](known["checks"] or ())
    scans = by_encoder and checks != {"claims"} and all(c in ("stance", "claims") for c, _ in done)
    whole = {"text": text, "fetched_from": known["fetched_from"]}
    waiting = [
        *[("check_encoder", {"text": text})] * scans,
        *(("check_passages", {"passage": each}) for each in unread("passages", "fallacy")),
        *(("check_rhetoric", {"part": p}) for p in unread("parts", "persuasion", "disinformation")),
        *(("check_stance", {"part": each}) for each in unread("stance_parts", "stance")),
        *[("check_claims", whole)] * ("claims" in checks and ("claims", 0) not in done),
    ]
    shared = {"call": known["call"], "topic": known["topic"], "pieces": len(waiting)}
    sends: list[Send] = []
    for name, group in groupby(waiting, key=lambda each: each[0]):
        inputs = [shared | piece for _, piece in group]
        if len(inputs) > _MOST_BRANCHES:
            inputs = [{"in_turn": inputs[at::_MOST_BRANCHES]} for at in range(_MOST_BRANCHES)]
        sends += [Send(name, each) for each in inputs]
    return sends or "merge"


DOCUMENT = Scheme(
    name="check",
    summary="Check a whole document: where its fallacies and its persuasion are, and whether its "
    "rhetoric is that of disinformation. With evidence, also whether its claims hold.",
    source="Ours",
    task=CHECK,
    steps=(fetch, split, screen, merge),
    resolve=with_engine,
    settled_by=("text_hash",),
    calls="0 on the encoder. On a model, 1 to 3 a passage, 2 for every 5,000 characters, "
    "and 1 a persuasion finding",
    wire=_wire,
)

SCHEMES = (DOCUMENT,)
