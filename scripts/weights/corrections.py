"""What fifty corrections gain on other texts, on dev comments that `rhetoric` never learned.

    python -m scripts.weights.corrections

The gold labels stand in for a user, who corrects the first fifty mistakes. It works in a home of
its own, and prints JSON lines.
"""

import json
import os
import tempfile

from rhetograph.classifiers.encoder import load_encoder
from rhetograph.classifiers.scanning.thresholds import read_thresholds
from rhetograph.evals.datasets import load_dataset
from rhetograph.graphs import build
from rhetograph.retrieval.corrections import Corrections, placed
from rhetograph.schemas.home import data_folder
from rhetograph.schemas.taxonomy import NO_FALLACY
from rhetograph.training import train

from .examples import draw, is_tuning, singles
from .kept_back import kept_back
from .remembering import Remembering

CORRECTIONS = 50


def measure(encoder: Remembering) -> None:
    dev = load_dataset("reddit_sahai", "dev", where={"kind": "fallacious"})
    gold = {item.text: item for item in dev if is_tuning(item.text, halved=True)}
    texts = sorted((text for text in [*gold, *kept_back().comments] if singles(text)), key=draw)
    scans = encoder.scans(texts, read_thresholds(encoder.weights.folder), "medium")
    mine, rest = Corrections("measured"), dict(zip(texts, scans, strict=True))
    made = 0
    while made < CORRECTIONS:
        scan = rest.pop(text := next(iter(rest)))
        if (item := gold.get(text)) and scan.fallacy != item.labels[0]:
            mine.add(text[item.spans[0].start : item.spans[-1].end], label=item.labels[0])
            made += 1
        for hit in (hit for hit in scan.hits if hit.kind == "fallacy" and not item):
            mine.add(text[hit.start : hit.end])
            made += 1

    def report(what: str, flags: list[bool]) -> None:
        pairs = list(zip(rest, flags, strict=True))
        found, alarms = ([f for t, f in pairs if (t in gold) == side] for side in (True, False))
        counts = {"found": [sum(found), len(found)], "false_alarms": [sum(alarms), len(alarms)]}
        print(json.dumps({"by": what} | counts))

    own = mine.all()
    print(json.dumps({"other comments that they touch": sum(bool(placed(own, t)) for t in rest)}))
    report("the shipped weights", [scan.fallacy != NO_FALLACY for scan in rest.values()])
    rows = mine.folder / "rows.jsonl"
    rows.write_text("".join(json.dumps(row) + "\n" for row in mine.rows()), encoding="utf-8")
    train("corrected", rows)
    results = build("fallacy_encoder", weights="corrected").batch([{"text": t} for t in rest])
    report("weights trained on them alone", [each["label"] != NO_FALLACY for each in results])


def main() -> None:
    os.environ.setdefault("RHETOGRAPH_DATA", str(data_folder("data")))
    with tempfile.TemporaryDirectory() as home:
        os.environ["RHETOGRAPH_HOME"] = home
        measure(Remembering(load_encoder("rhetoric")))


if __name__ == "__main__":
    main()
