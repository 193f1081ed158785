"""The two public models that read a claim beside a passage, as they were published."""

import json
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from .encoder.manifest import Base, Layout

RELEVANCE = Base(
    source="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
)
ENTAILMENT = Base(
    source="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
)

_loaded: dict[str, "PairModel"] = {}
_loading = threading.Lock()


class Entailment(NamedTuple):
    """The probabilities that a premise bears a statement out, and that it rules it out."""

    entails: float
    contradicts: float


def relevance(claim: str, passages: Sequence[str]) -> list[float]:
    """How much each passage has to do with the claim, as a logit from about -11 to 11."""
    if not passages:
        return []
    return _model(RELEVANCE).logits([(claim, each) for each in passages])[:, 0].tolist()


def entailment(pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
    """A reading of each (premise, statement)."""
    if not pairs:
        return []
    model = _model(ENTAILMENT)
    columns = [model.labels.index(label) for label in ("entailment", "contradiction")]
    return [Entailment(*row) for row in model.logits(pairs).softmax(1)[:, columns].tolist()]


class PairModel:
    """A classifier of pairs of texts. Threads may share it."""

    def __init__(self, base: Base) -> None:
        from .encoder.bases import base_folder
        from .encoder.network import Network
        from .encoder.windows import load_tokenizer

        folder = base_folder(base)
        config = json.loads((folder / "config.json").read_bytes())
        self.labels = [config["id2label"][str(at)].lower() for at in range(len(config["id2label"]))]
        window = config["max_position_embeddings"]
        self._tokenizer = load_tokenizer(folder)
        self._tokenizer.enable_truncation(window)
        layout = Layout(layers=config["num_hidden_layers"], pooling="classifier", window=window)
        self._network = Network(folder, layout)
        self._network.freeze()
        self._running = threading.Lock()

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Any:
        """A tensor with a row for each pair."""
        import torch

        from .encoder.windows import Window, by_length, readable

        tokens = [self._tokenizer.encode(readable(a), readable(b)) for a, b in pairs]
        windows = [Window(each.ids, each.type_ids, [], []) for each in tokens]
        rows: dict[int, Any] = {}
        with self._running, torch.inference_mode():
            for batch in by_length([len(window.ids) for window in windows]):
                features = torch.cat(self._network.features([windows[at] for at in batch]))
                rows.update(zip(batch, self._network.classifier(features).cpu(), strict=True))
            return torch.stack([rows[at] for at in range(len(windows))])


def _model(base: Base) -> PairModel:
    with _loading:
        if base.source not in _loaded:
            _loaded[base.source] = PairModel(base)
        return _loaded[base.source]
