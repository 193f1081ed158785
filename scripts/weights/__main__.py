"""Rebuilds the shipped weights. Run it again after an interruption, and it carries on.

    python -m scripts.weights [rhetoric] [stance] [--without SOURCE] [--thresholds]

The data sets must be here: `rhetograph data fetch`, or RHETOGRAPH_DATA.
"""

import argparse
import shutil
import sys
from typing import Any

from rhetograph.classifiers.encoder import find_weights, load_encoder, weights_names
from rhetograph.classifiers.encoder.keeping import export_weights, remove_weights
from rhetograph.classifiers.encoder.weights import CARD, SHIPPED
from rhetograph.classifiers.scanning.thresholds import FILE
from rhetograph.training import train
from rhetograph.training.finetune.recipes import LARGE

from . import rhetoric, stance
from .calibrating import calibrate
from .credits import credited, shipped_card
from .kept_back import kept_back
from .remembering import Remembering

SETTINGS: dict[str, dict[str, Any]] = {
    "rhetoric": {"layers": 16, "ridge": 0.7},
    "stance": {
        "base": LARGE,
        "tuned_layers": 6,
        "epochs": 1,
        "batch": 32,
        "rank": 8,
        "rate": 5e-4,
        "head_rate": 1e-4,
    },
}


def build(name: str, without: str | None) -> str:
    """Trains and calibrates a draft among the user's own weights, unless that is done already."""
    draft = f"{name}-without-{without}" if without else f"{name}-draft"
    if draft not in weights_names():
        rows = rhetoric.rows() if name == "rhetoric" else stance.rows()
        sources = credited(row for row in rows if row.source != without)
        train(draft, *sources, progress=_say, warn=_say, **SETTINGS[name])
    folder = find_weights(draft).folder
    if name == "rhetoric" and not (folder / FILE).is_file():
        set_thresholds(draft)
    return draft


def set_thresholds(name: str) -> None:
    _say("measuring the thresholds")
    thresholds = calibrate(Remembering(load_encoder(name)), kept_back())
    text = thresholds.model_dump_json(indent=1) + "\n"
    (find_weights(name).folder / FILE).write_text(text, encoding="utf-8")


def ship(draft: str, name: str) -> None:
    """Moves a draft into the package."""
    shutil.rmtree(SHIPPED / name, ignore_errors=True)
    export_weights(draft, SHIPPED / name)
    (SHIPPED / name / CARD).write_text(shipped_card(find_weights(name)), encoding="utf-8")
    remove_weights(draft)


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SETTINGS), metavar="rhetoric|stance")
    parser.add_argument("--without", help="Leave out a source to judge by, and ship nothing.")
    parser.add_argument("--thresholds", action="store_true", help="Only measure those again.")
    options = parser.parse_args()
    if options.thresholds:
        set_thresholds("rhetoric")
        return
    if odd := set(options.names) - set(SETTINGS):
        parser.error(f"there are no shipped weights named {min(odd)}")
    for name in options.names:
        draft = build(name, options.without)
        if not options.without:
            ship(draft, name)
        print(draft if options.without else SHIPPED / name)


if __name__ == "__main__":
    main()
