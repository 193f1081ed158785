"""Calibrating a store's classifier, alone and together with a model."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..classifiers.fusion import Weights, completed
from ..classifiers.ridge import classifier_of
from ..evals.datasets import Item
from ..retrieval import Calibration, ExampleStore
from ..retrieval.store.example_store import open_store
from ..schemas.errors import InputError, ModelError
from ..schemas.results import Usage
from ..schemas.state.base import Json
from ..schemas.taxonomy import Taxonomy, load_taxonomy
from .held_out import LEAST_ROWS, real_rows
from .weighing import Opinions, cross_validated, fit, scores_of

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# Where a fit begins, and so where it stays on little evidence.
_MODEL_LEADS = Weights(store=0.4, model=0.5)
_KNOWN = ["reply_label", "model_probabilities", "setup", "model", "usage"]
# Each row is put to the model once, as if the store didn't hold it.
_FIXED = {
    "store": None,
    "exclude_own_text": True,
    "cascade": False,
    "explain": False,
    "ask_certainty": False,
    "min_confidence": 0,
}


def calibrate(
    store: str | Path | ExampleStore,
    source: str | os.PathLike[str] | None = None,
    *,
    model: "str | BaseChatModel | None" = None,
    store_only: bool = False,
    taxonomy: str | Path | Taxonomy | None = None,
    split: str | None = None,
    limit: int = 300,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Fit `fallacy_store`, and unless `store_only` also `fallacy_fused` with `model` and `options`.

    It uses up to `limit` rows of a labelled file, of a data set's dev split, or else of the store's
    own examples. Each is judged as if the store didn't hold it. Replies are cached, so the same
    call after an interruption asks only what is left. The fits are kept in the store. Returns
    `store`, `taxonomy`, `source`, `fits` (weights and cross-validated scores), `usage`, `warnings`.
    """
    from ..graphs import build
    from ..nodes.core.parallel import in_parallel

    store = open_store(store)
    store.check_writable()
    if limit < LEAST_ROWS:
        raise InputError(f"The limit must be at least {LEAST_ROWS}, not {limit}.")
    if store_only and (model or options):
        raise InputError("The store alone is calibrated without a model or options. Drop them.")
    fingerprint = store.fingerprint
    named = None if taxonomy is None else load_taxonomy(taxonomy)
    columns = {"text_column": text_column, "label_column": label_column}
    rows, labels = real_rows(store, source, split, named, **columns)
    rows = rows.sample(limit, seed)
    options = rows.options | options | _FIXED | {"taxonomy": labels}
    graph = build("fallacy_fused", model=model, example_store=store, **options)
    classifier = classifier_of(store, labels)
    known = sum(not set(item.labels).isdisjoint(classifier.labels) for item in rows)
    if len(classifier.labels) < 2 or known < LEAST_ROWS:
        raise InputError(
            f"The store {store.name} needs examples of two labels of the taxonomy {labels.name}, "
            f"and of the labels of {LEAST_ROWS} rows. Add some with `rhetograph store add`."
        )

    def classify(item: Item) -> Opinions:
        found = classifier.predict(item.text, item.inputs.get("focus"), exclude_own_text=True)
        return Opinions(item, found.probabilities)

    alone = in_parallel("classifying rows", classify, rows.items)
    fits = [_fitted(None, alone, Weights(), setup=classifier.key)]
    states = [] if store_only else _ask(graph, alone)
    warnings: list[str] = []
    if states:
        fits.append(_with_model(alone, states, labels))
        if left_out := len(alone) - fits[-1]["rows"]:
            warnings.append(f"Rows left out, since the model's reply was unusable: {left_out}.")
    origin = Path(rows.name).name + ("" if rows.split == "all" else f" {rows.split}")
    about: Json = {"taxonomy": labels.name, "fingerprint": fingerprint, "source": origin}
    store.add(
        Calibration(model=each["model"], rows=each["rows"], values=each["weights"], **about)
        for each in fits
    )
    usage = Usage.total(Usage(**state["usage"]) for state in states).model_dump()
    summary = {"store": store.name, "taxonomy": labels.name, "source": origin, "fits": fits}
    return summary | {"usage": usage, "warnings": warnings}


def _ask(graph: Any, rows: Sequence[Opinions]) -> list[Json]:
    """What `fallacy_fused` knew of each row before it weighed the two sides."""
    from ..models.reply_cache import ReplyCache
    from ..models.scope import call_scope
    from ..nodes.core.parallel import in_parallel

    def ask(row: Opinions) -> Json:
        return graph.invoke(row.item.inputs, output_keys=_KNOWN)

    with closing(ReplyCache.default()) as cache, call_scope(cache=cache):
        return in_parallel("asking the model", ask, rows)


def _with_model(alone: Sequence[Opinions], states: Sequence[Json], taxonomy: Taxonomy) -> Json:
    said = [
        {"label": s.get("reply_label"), "probabilities": s.get("model_probabilities")}
        for s in states
    ]
    # Replies with and without probabilities are on different scales, so one kind is fitted.
    scored = 2 * sum(bool(s["probabilities"]) for s in said) >= sum(bool(s["label"]) for s in said)
    rows = [
        row._replace(model=completed(each["label"], each["probabilities"], taxonomy.ids))
        for row, each in zip(alone, said, strict=True)
        if each["label"] and bool(each["probabilities"]) == scored
    ]
    name = states[0]["model"]
    if len(rows) < max(LEAST_ROWS, len(alone) / 2):
        raise ModelError(
            f"{name} gave a usable answer on only {len(rows)} of {len(alone)} rows, so nothing was "
            "calibrated. Try a text with `rhetograph run fallacy_fused` to see why."
        )
    found = _fitted(name, rows, _MODEL_LEADS, setup=states[0]["setup"], scored=scored)
    unaided = scores_of(rows, [row.model or {} for row in rows])
    return found | {"uncalibrated": unaided | ({} if scored else {"calibration_error": None})}


def _fitted(model: str | None, rows: Sequence[Opinions], start: Weights, **marks: Any) -> Json:
    return {
        "model": model,
        "rows": len(rows),
        "weights": fit(rows, start).model_dump() | marks,
        "uncalibrated": scores_of(rows, [row.store for row in rows]),
        "calibrated": scores_of(rows, cross_validated(rows, start)),
    }
