"""A second fit of the fallacy head, for the labels that real comments have examples of.

In the whole mix those comments are outnumbered by plainer examples, and the tuned head misses most
implied fallacies. Fitted mainly on the comments, a head finds more of those and far less of
everything else. So it takes over only their labels. The constants were chosen on dev rows.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor

from rhetograph.classifiers.encoder import Query, Weights
from rhetograph.classifiers.encoder.bases import base_folder
from rhetograph.classifiers.encoder.network import Network
from rhetograph.classifiers.encoder.weights import MANIFEST, TENSORS
from rhetograph.classifiers.encoder.windows import Windows, by_length
from rhetograph.schemas.taxonomy import NO_FALLACY
from rhetograph.training import Row
from rhetograph.training.finetune.scoring import score

SOURCE = "reddit_sahai"
# What a row of another source counts for, scikit-learn's C, and the lift of the new logits.
_OTHERS, _STRENGTH, _LIFT = 0.03, 0.002, 0.7


def refit(weights: Weights, rows: Sequence[Row]) -> None:
    """Rewrites the weights' tensors and manifest, unless that is done already."""
    manifest, head = weights.manifest, weights.head("fallacy")
    if "refitted_on" in manifest.settings:
        return
    own = [row for row in rows if row.head == "fallacy"]
    trained, held = ([row for row in own if bool(row.held_out) == side] for side in (False, True))
    tensors, layers = load(weights.tensor_bytes()), manifest.layout.pooled_layers
    found = features(weights, [row.text for row in (*trained, *held)])
    slope, offset = _fit(
        found[: len(trained)].unflatten(1, (layers, -1)).mean(1), trained, head.labels
    )
    sound = head.labels.index(NO_FALLACY)
    named = {label for row in trained if row.source == SOURCE for label in row.labels}
    chosen = [at for at, label in enumerate(head.labels) if label in named and at != sound]
    weight, bias = tensors["weight:fallacy"].float(), tensors["bias:fallacy"].float()
    # Only a label's lead over no_fallacy matters, so that is what is replaced.
    weight[chosen] = weight[sound] + (slope[chosen] - slope[sound]).repeat(1, layers) / layers
    bias[chosen] = bias[sound] + offset[chosen] - offset[sound] + _LIFT
    content = save(tensors | {"weight:fallacy": weight, "bias:fallacy": bias})
    answers = (found[len(trained) :] @ weight.T + bias).softmax(1).numpy()
    changes = {
        "sha256": hashlib.sha256(content).hexdigest(),
        "settings": manifest.settings | {"refitted_on": SOURCE},
        "scores": manifest.scores | {"fallacy": score(head, answers, held, trained)},
    }
    (weights.folder / TENSORS).write_bytes(content)
    text = manifest.model_copy(update=changes).model_dump_json(indent=1)
    (weights.folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


@torch.no_grad()
def features(weights: Weights, texts: Sequence[str]) -> Tensor:
    """What the heads read of each text's first window."""
    folder, layout = base_folder(weights.manifest.base), weights.manifest.layout
    network, cut = Network(folder, layout), Windows(folder, layout)
    network.adapt(load(weights.tensor_bytes()))
    network.freeze()
    windows = [cut(Query(text))[0] for text in texts]
    found: dict[int, Tensor] = {}
    for batch in by_length([len(window.ids) for window in windows]):
        vectors = network.features([windows[at] for at in batch])
        found |= {at: each.mean(0).cpu() for at, each in zip(batch, vectors, strict=True)}
    return torch.stack([found[at] for at in range(len(texts))])


def _fit(inputs: Tensor, rows: Sequence[Row], labels: Sequence[str]) -> tuple[Tensor, Tensor]:
    """A logistic regression in which any of a row's labels is right."""
    centre, spread = inputs.mean(0), inputs.std(0)
    standard = (inputs - centre) / spread
    wrong = torch.tensor([[label not in row.labels for label in labels] for row in rows])
    shares = torch.tensor([min(r.weight, 1) * (1 if r.source == SOURCE else _OTHERS) for r in rows])
    slope = torch.zeros(len(labels), inputs.shape[1], requires_grad=True)
    offset = torch.zeros(len(labels), requires_grad=True)
    optimizer: Any = torch.optim.LBFGS(
        [slope, offset], max_iter=60, history_size=10, line_search_fn="strong_wolfe"
    )

    def cost() -> Tensor:
        optimizer.zero_grad()
        right = (standard @ slope.T + offset).log_softmax(1).masked_fill(wrong, -1e4).logsumexp(1)
        value = (slope.square().sum() / (2 * _STRENGTH) - (right * shares).sum()) / shares.sum()
        value.backward()
        return value.detach()

    optimizer.step(cost)
    plain = slope.detach() / spread
    return plain, offset.detach() - plain @ centre
