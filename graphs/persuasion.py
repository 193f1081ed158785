"""The persuasion schemes of the PCoT paper, and ours that also quotes the words."""

from ..nodes.persuasion import PERSUASION, query_certainty, spans
from ..nodes.persuasion.strategies import detect_persuasion, detect_strategy, gather
from ..schemas.options.schemes import MultitaskOptions, PerStrategyOptions
from .core.scheme import Scheme

MULTITASK = Scheme(
    name="persuasion_multitask",
    summary="Ask about all six persuasion strategies at once.",
    source="The PCoT paper, section 4.1 and appendix E (DMT, MT, Base MT)",
    task=PERSUASION,
    options=MultitaskOptions,
    calls="1, or 6 when the strategies are scored",
    steps=(detect_persuasion, gather, query_certainty),
    settled_by=("persuasion",),
    departures="The definitions are our own. The label is `persuasion` if any strategy is present. "
    "On the default embedded model, `answers=written` gives the paper's method.",
)
PER_STRATEGY = Scheme(
    name="persuasion_per_strategy",
    summary="Ask about each persuasion strategy on its own, in parallel.",
    source="The PCoT paper, section 4.1 and appendix E (DTAT, TAT, TATB)",
    task=PERSUASION,
    options=PerStrategyOptions,
    calls="6",
    steps=(detect_strategy, gather, query_certainty),
    settled_by=("persuasion",),
    departures="A strategy whose answer can't be read has `present` null, and `no_persuasion` "
    "needs all six answers.",
)

SPANS = Scheme(
    name="persuasion_spans",
    summary="Find the 23 persuasion techniques, each with its quote and its place.",
    source="Ours, on the techniques of the PCoT paper",
    task=spans.SPANS,
    calls="1 for every 5,000 characters",
    steps=(spans.detect_persuasion, spans.locate_quotes, query_certainty),
    settled_by=("parts",),
)
SCHEMES = (MULTITASK, PER_STRATEGY, SPANS)
