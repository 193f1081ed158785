"""Scanning the same texts under many thresholds, with one pass of the encoder."""

from collections.abc import Iterable, Sequence

from rhetograph.classifiers.encoder import Encoder, Query, Reading
from rhetograph.classifiers.scanning import Scan
from rhetograph.classifiers.scanning.scanner import scan_with
from rhetograph.classifiers.scanning.thresholds import Thresholds

from .examples import singles


class Remembering:
    """An encoder that reads each text once."""

    def __init__(self, encoder: Encoder) -> None:
        self.weights, self._encoder = encoder.weights, encoder
        self.known: dict[str, Reading] = {}

    def read(self, queries: Sequence[Query | str], *, contributions: bool = False) -> list[Reading]:
        texts = [query if isinstance(query, str) else query.text for query in queries]
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self.known |= zip(new, self._encoder.read(new), strict=True)
        return [self.known[text] for text in texts]

    def scans(self, texts: Iterable[str], thresholds: Thresholds, level: str) -> list[Scan]:
        """The product's own scan of each text that has words."""
        parts = [(text, found) for text in texts if (found := singles(text))]
        # Together they make full batches, which short texts alone don't.
        self.read([part for _, each in parts for part in each])
        steps = (step for text, _ in parts for step in scan_with(self, thresholds, text, level))
        return [step for step in steps if isinstance(step, Scan)]
