"""What the steps that read with trained weights share."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ...classifiers.encoder import Head, Query, Reading, Weights, find_weights, load_encoder
from ...classifiers.scanning import Scan, scan_stretches
from ...classifiers.scanning.thresholds import FILE as THRESHOLDS_FILE
from ...models.scope import current_scope
from ...schemas.errors import InputError
from ...schemas.options.base import Options
from ...schemas.options.encoder import EncoderOptions, RhetoricOptions
from ...schemas.state.base import Json, LabelState
from .run import Resources, Run

_WORDS_SHOWN = 4


class EncoderState(LabelState):
    # The weights that read the text.
    model: str | None


def weights_in(options: Options, resources: Resources) -> Weights | None:
    """The weights that a call names, else the folder given to `build`, else the default ones."""
    named: str | None = getattr(options, "weights", None)
    chosen = named if "weights" in options.model_fields_set else resources.weights or named
    return find_weights(chosen) if chosen else None


def weights_of(run: Run[EncoderOptions]) -> Weights:
    if weights := weights_in(run.options, run.resources):
        return weights
    raise InputError(
        "Name the weights to read with, as in --set weights=NAME. `rhetograph train NAME FILE` "
        "makes some from your own labels."
    )


def model_name(weights: Weights) -> str:
    return f"encoder:{weights.name}"


def scans(weights: Weights) -> bool:
    """Whether they judge a text sentence by sentence, as the shipped `rhetoric` do."""
    return (weights.folder / THRESHOLDS_FILE).is_file()


def scanned(run: Run[RhetoricOptions], weights: Weights, text: str) -> Scan:
    where: Path = weights.folder
    for each in scan_stretches(text, run.options.sensitivity, weights=where):
        if isinstance(each, Scan):
            return each
        current_scope().progress(f"reading: {each.end:,} of {len(text):,} characters")
    raise AssertionError("a scan ends with its result")


def read(run: Run[EncoderOptions], weights: Weights, query: Query) -> Reading:
    if "sensitivity" in run.options.model_fields_set and not scans(weights):
        run.warn(f"The weights {weights.name!r} take no sensitivity, so it was not used.")
    (reading,) = load_encoder(weights).read([query], contributions=run.options.explain)
    if len(reading.parts) > 1:
        run.warn(
            f"The text is longer than the encoder's window, so it was read in "
            f"{len(reading.parts)} parts, and their scores were averaged."
        )
    return reading


def among(probabilities: Mapping[str, float], labels: Iterable[str]) -> dict[str, float]:
    """The probabilities given that the answer is one of `labels`."""
    kept = {label: probabilities.get(label, 0.0) for label in labels}
    total = sum(kept.values()) or 1.0
    return {label: min(1.0, share / total) for label, share in kept.items()}


def labelled(weights: Weights, shares: Mapping[str, float], label: str | None = None) -> Json:
    """The update that gives `label`, or else the likeliest."""
    label = label or max(shares, key=shares.__getitem__)
    return {
        "status": "ok",
        "label": label,
        "confidence": shares[label],
        # A scan's scores are shifted to its thresholds, and training calibrates the others.
        "confidence_source": "logprobs" if scans(weights) else "calibrated",
        "probabilities": dict(shares),
        "model": model_name(weights),
    }


def key_words(words: Iterable[str]) -> str:
    """A sentence that names these words, or nothing if there are none."""
    listed = ", ".join(f"“{word}”" for word in words)
    return f"The words that weighed most: {listed}." if listed else ""


def weightiest(reading: Reading, text: str, head: Head, label: str) -> str:
    """`key_words` for a label, if the weights can tell them."""
    found = reading.contributions(head.name, label) if label in head.labels else []
    words = [each for each in found if each.weight > 0 and text[each.start].isalnum()]
    best = sorted(sorted(words, key=lambda each: -each.weight)[:_WORDS_SHOWN])
    return key_words(dict.fromkeys(text[each.start : each.end] for each in best))


def reason(definition: str, words: str, legitimate_when: str) -> str:
    """Why a label was given, in words that need no language model."""
    fair = legitimate_when and f"It is fair when {legitimate_when[0].lower()}{legitimate_when[1:]}"
    return " ".join(filter(None, [definition, words, fair]))
