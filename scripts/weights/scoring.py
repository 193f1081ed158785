"""Scores the scanner on test rows. Nothing in the recipe may be chosen by what this prints.

    python -m scripts.weights.scoring [comments] [prose] [labels] [persuasion] [articles]

It prints a JSON line for each data set and sensitivity. `rhetograph eval` gives the same answers
through the graphs, but reads every text again for each sensitivity and each task.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from rhetograph.classifiers.encoder import load_encoder
from rhetograph.classifiers.scanning import Scan
from rhetograph.classifiers.scanning.thresholds import read_thresholds
from rhetograph.evals.datasets import Item, load_dataset
from rhetograph.schemas.taxonomy import NO_FALLACY, load_taxonomy

from .calibrating import fallacy_margin
from .examples import singles
from .remembering import Remembering

Scanned = list[tuple[Item, Scan]]
Scanner = Callable[[Iterable[Item], str], Scanned]
Figures = Iterator[dict[str, Any]]
LEVELS = ("low", "medium", "high")


def comments(scanner: Scanner) -> Figures:
    margins: dict[tuple[str, str], list[float]] = {}
    for level in LEVELS:
        for kind, limit in (("fallacious", None), ("sampled", 1500), ("cleared", 300)):
            rows = load_dataset("reddit_sahai", "test", where={"kind": kind}, limit=limit)
            scanned = scanner(rows, level)
            yield {"set": f"reddit_sahai, {kind}", "level": level, **_flagged(scanned)}
            if (level, kind) == ("medium", "fallacious"):
                yield {"set": "reddit_sahai", "labels": _by_label(scanned)}
            margins[level, kind] = [fallacy_margin(scan) for _, scan in scanned]
    # For comparing with other systems: the threshold here is set on the scored rows.
    edge = np.quantile(margins["medium", "sampled"], 0.95)
    found = _share([bool(margin > edge) for margin in margins["medium", "fallacious"]])
    yield {"set": "reddit_sahai", "found_at_5_percent": found}


def prose(scanner: Scanner) -> Figures:
    for level in LEVELS:
        for name in ("gum", "onestop"):
            scanned = scanner(load_dataset(name, "test"), level)
            yield {"set": name, "level": level, **_flagged(scanned)}
        documents: dict[str, list[str]] = defaultdict(list)
        for item in load_dataset("gum", "test"):
            documents[item.columns["document"]].append(item.text)
        whole = [Item({"text": "\n\n".join(each)}, ()) for each in documents.values()]
        yield {"set": "gum, whole documents", "level": level, **_flagged(scanner(whole, level))}


def labels(scanner: Scanner) -> Figures:
    for name, limit in (
        ("mafalda", None),
        ("covid", None),
        ("logic", None),
        ("cmv_adhominem", 500),
    ):
        scanned = scanner(load_dataset(name, "test", limit=limit), "medium")
        sound = [pair for pair in scanned if NO_FALLACY in pair[0].labels]
        others = [pair for pair in scanned if NO_FALLACY not in pair[0].labels]
        yield {"set": name, "fallacious": _flagged(others), "sound": _flagged(sound)}
        yield {"set": name, "labels": _by_label(others)}


def persuasion(scanner: Scanner) -> Figures:
    for name, limit in (("ptc_sentences", 2500), ("semeval2021_memes", None)):
        scanned = scanner(load_dataset(name, "test", limit=limit), "medium")
        pairs = [({*(item.strategies or ())}, {*scan.strategies}) for item, scan in scanned]
        f1 = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
        yield {"set": name, "rows": len(pairs), "micro_f1": f1}


def articles(scanner: Scanner) -> Figures:
    for name, limit in (("multidis", 120), ("eudisinfo", 120), ("ectf", None)):
        for level in LEVELS:
            scanned = scanner(load_dataset(name, "test", limit=limit), level)
            gold = [item.labels == ("disinformation",) for item, _ in scanned]
            said = [scan.disinformation for _, scan in scanned]
            right = sum(a and b for a, b in zip(gold, said, strict=True))
            yield {
                "set": name,
                "level": level,
                "rows": len(gold),
                "f1": 2 * right / (sum(gold) + sum(said)),
                "constant_f1": 2 * sum(gold) / (sum(gold) + len(gold)),
                "recall": right / sum(gold),
                "false_alarms": (sum(said) - right) / (len(gold) - sum(gold)),
                "auc": roc_auc_score(gold, [s.disinformation_probability for _, s in scanned]),
            }


def _flagged(scanned: Scanned) -> dict[str, float]:
    kinds = [{hit.kind for hit in scan.hits} for _, scan in scanned]
    return {
        "rows": len(kinds),
        "fallacy": _share(["fallacy" in each for each in kinds]),
        "fallacy_or_technique": _share([bool(each) for each in kinds]),
        "disinformation": _share([scan.disinformation for _, scan in scanned]),
    }


def _by_label(scanned: Scanned) -> dict[str, dict[str, int]]:
    """For each gold label: its rows, those with a fallacy finding, and those that name it."""
    general = load_taxonomy("general")
    found: dict[str, dict[str, int]] = defaultdict(lambda: {"rows": 0, "found": 0, "named": 0})
    for item, scan in scanned:
        if NO_FALLACY not in item.labels:
            counts = found[item.labels[0]]
            counts["rows"] += 1
            counts["found"] += scan.fallacy != NO_FALLACY
            counts["named"] += scan.fallacy in {general.covering(x) for x in item.labels}
    return dict(sorted(found.items()))


def _share(flags: Sequence[bool]) -> float:
    return round(fmean(flags or [0]), 4)


def main() -> None:
    parts = {part.__name__: part for part in (comments, prose, labels, persuasion, articles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--weights", default="rhetoric")
    options = parser.parse_args()
    if odd := set(options.parts) - set(parts):
        parser.error(f"there is no part named {min(odd)}")
    encoder = Remembering(load_encoder(options.weights))
    thresholds = read_thresholds(encoder.weights.folder)

    def scanner(items: Iterable[Item], level: str) -> Scanned:
        worded = [item for item in items if singles(item.text)]
        scans = encoder.scans([item.text for item in worded], thresholds, level)
        return list(zip(worded, scans, strict=True))

    for name in options.parts:
        for figures in parts[name](scanner):
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
