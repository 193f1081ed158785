"""Scanning the same texts under many thresholds, with one pass of the encoder."""

from collections.abc import Iterable, Sequence

from rhetograph.classifiers.encoder import Encoder, Query, Reading
from rhetograph.classifiers.scanning import Scan
from rhetograph.classifiers.scanning.scanner import scan_with
from rhetograph.classifiers.scanning.thresholds import Thresholds

from .examples import singles

_AT_ONCE = 1000


class Remembering:
    """An encoder that reads each text once."""

    def __init__(self, encoder: Encoder) -> None:
        self.weights, self._encoder = encoder.weights, encoder
        self.known: dict[str, Reading] = {}

    def read(self, queries: Sequence[Query | str], *, contributions: bool = False) -> list[Reading]:
        texts = [query if isinstance(query, str) else query.text for query in queries]
        new = sorted({text for text in texts if text not in self.known}, key=lambda x: (len(x), x))
        for part in (new[at : at + _AT_ONCE] for at in range(0, len(new), _AT_ONCE)):
            self.known |= zip(part, self._encoder.read(part), strict=True)
        return [self.known[text] for text in texts]

    def scans(self, texts: Iterable[str], thresholds: Thresholds, level: str) -> list[Scan]:
        """The product's own scan of each text that has words."""
        parts = [(text, found) for text in texts if (found := singles(text))]
        # Together they make full batches, which short texts alone don't.
        self.read([part for _, each in parts for part in each])
        steps = (step for text, _ in parts for step in scan_with(self, thresholds, text, level))
        return [step for step in steps if isinstance(step, Scan)]
