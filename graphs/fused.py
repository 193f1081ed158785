"""Our own fallacy schemes: the store's classifier, alone and fused with a model."""

from ..nodes.fallacy import FALLACY, fused
from ..nodes.fallacy.classifier import abstain, classify
from ..schemas.options.fused import ClassifierOptions, FusedOptions
from .core.scheme import Scheme

STORE = Scheme(
    name="fallacy_store",
    summary="Name the fallacy with a classifier over the store's examples, and no language model.",
    source="Ours",
    task=FALLACY,
    options=ClassifierOptions,
    calls="0",
    steps=(classify, abstain),
)
FUSED = Scheme(
    name="fallacy_fused",
    summary="Have the store shortlist and the model judge, then weigh the two together.",
    source="Ours",
    task=FALLACY,
    options=FusedOptions,
    calls="1, or 0 when `cascade` skips it",
    steps=(
        fused.shortlist,
        fused.judge,
        fused.combine,
        fused.query_certainty,
        abstain,
        fused.explain,
    ),
    settled_by=("store_probabilities",),
)

SCHEMES = (STORE, FUSED)
