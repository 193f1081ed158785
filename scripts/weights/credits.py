"""What the model cards say of each source."""

from collections import defaultdict
from collections.abc import Iterable

from rhetograph.classifiers.encoder import Weights
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.schemas.taxonomy import load_taxonomy
from rhetograph.training import Row, Rows
from rhetograph.training.finetune.card import model_card

_OWN = "model-written and model-labelled for this project"
_ORIGIN = """
## Origin

`python -m scripts.weights {name}` rebuilds these weights, and `docs/encoders.md` has their scores
on test rows and their limits. A row above is one text for one head. Where a source doesn't label
what a head needs, the recipe infers it: ordinary prose counts as sound, for example. Such labels
are the recipe's, and not those of the people named above. Several sources state no licence or
allow research use only, so check that they suit your use.
"""


def credited(rows: Iterable[Row]) -> list[Rows]:
    """The rows by source, each with who labelled it and its licence."""
    by_source: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_source[row.source].append(row)
    return [
        Rows(name, each, *_credit(name), load_taxonomy("general"))
        for name, each in by_source.items()
    ]


def shipped_card(weights: Weights) -> str:
    """The usual model card, and where these weights come from."""
    return model_card(weights.name, weights.manifest) + _ORIGIN.format(name=weights.name)


def _credit(name: str) -> tuple[str, str]:
    if name in SOURCES:
        return SOURCES[name].credit, SOURCES[name].licence
    return _OWN, "that of Rhetograph"
