"""What a store holds, in counts."""

from typing import Any

from ...schemas.errors import unknown
from .example_store import ExampleStore
from .records import Calibration, Example

COUNTED = ("examples", "explained", "patterns", "definitions", "guidelines")


def summarize(store: ExampleStore) -> dict[str, Any]:
    """Its settings, its counts in all and by label, and what it is calibrated for."""
    labels: dict[str, dict[str, int]] = {}
    calibrations: list[dict[str, Any]] = []
    for record in store.records():
        if isinstance(record, Calibration):
            about = record.model_dump(include={"model", "taxonomy", "rows", "source"})
            stale = record.fingerprint != store.fingerprint
            calibrations.append({"id": record.id, **about, "stale": stale})
            continue
        counts = labels.setdefault(record.label, dict.fromkeys(COUNTED, 0))
        counts[f"{record.kind}s"] += 1
        counts["explained"] += isinstance(record, Example) and bool(record.explanation)
    return {
        "name": store.name,
        "folder": str(store.folder),
        "taxonomy": store.taxonomy and store.taxonomy.name,
        "embedder": store.embedder,
        **{kind: sum(counts[kind] for counts in labels.values()) for kind in COUNTED},
        "labels": dict(sorted(labels.items())),
        "calibrations": calibrations,
    }


def label_named(store: ExampleStore, name: str) -> str:
    """The stored label with this id, name or alias."""
    stored = {record.label for record in store.records() if not isinstance(record, Calibration)}
    label = name if name in stored else store.taxonomy and store.taxonomy.resolve(name)
    if not label or label not in stored:
        raise unknown(f"{store.name} label", name, stored)
    return label
