"""Which scored rows are near-copies of those that a graph's weights were trained on.

Weights keep only hashes, which show exact copies. Near ones show where the texts are at hand.
"""

from contextlib import suppress

from ...batch.weights import trained_on_warning
from ...classifiers.encoder import Weights
from ...schemas.errors import InputError
from ..datasets import Dataset, load_dataset
from ..datasets.catalogue import SOURCES
from ..scoring.leakage import near_duplicates


def seen_in_training(weights: Weights, rows: Dataset) -> tuple[list[bool], list[str]]:
    """A mark for each row, and what a reader of the scores must know."""
    texts = [item.text for item in rows]
    known = {source.name: _texts_of(source.name, rows) for source in weights.manifest.sources}
    trained = {name: set(filter(weights.was_trained_on, each)) for name, each in known.items()}
    near = near_duplicates(texts, ["", *sorted(set[str]().union(*trained.values()))])
    marks = [mark or weights.was_trained_on(text) for mark, text in zip(near, texts, strict=True)]
    notes = trained_on_warning(weights, texts)
    if unread := [name for name, each in trained.items() if not each]:
        notes.append(
            f"The training rows from {', '.join(unread)} aren't at hand, so only exact copies of "
            "them count as near-duplicates."
        )
    return marks, notes


def _texts_of(source: str, rows: Dataset) -> list[str]:
    """Every text of a source, if it is the scored one or a data set that is here."""
    with suppress(InputError):
        if source == rows.name or source in SOURCES:
            found = rows if source == rows.name else load_dataset(source)
            return [item.text for split in found.splits for item in found.reload(split)]
    return []
