"""Rebuilds the shipped `claims` weights: python -m scripts.weights.claims

The data sets must be here: `rhetograph data fetch`, or RHETOGRAPH_DATA.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rhetograph.classifiers.encoder.keeping import export_weights, remove_weights
from rhetograph.classifiers.encoder.weights import CARD, SHIPPED, text_hash
from rhetograph.classifiers.scanning.wording import readable
from rhetograph.evals.datasets import load_dataset
from rhetograph.evals.datasets.catalogue import SOURCES
from rhetograph.retrieval.index.embedders import DEFAULT_EMBEDDER
from rhetograph.schemas.claims import CLAIMS_WEIGHTS
from rhetograph.training import Row, Rows, train

_DRAFT = "claims-draft"
_ADVICE = re.compile(r"\b(?:should|must|ought|deserves?)\b")
_ABOUT = """# claims

Tells a statement that is worth checking (`claim`) from any other sentence (`no_claim`), in English.
The graph `claims` reads with these weights, and `python -m scripts.weights.claims` makes them.

Only claimbuster was labelled for this task, and all of it is from US debates. To reach other
fields, the claims of fm2 and scifact count as `claim`, and the arguments of argkp that say what
should be done as `no_claim`. The `written` rows are model-written and model-labelled.

The copy of claimbuster is from a GPL-3.0 repository that states no licence for the data alone. Its
makers' own release is reported as CC BY 4.0. The weights hold no text of any row.
"""


def sources() -> list[Rows]:
    """Debates, and sentences of other fields on both sides, so that no topic gives a label away."""
    tested = {text_hash(item.text) for item in load_dataset("claimbuster", "test")}
    debates = load_dataset("claimbuster", "train")
    debates = [item for item in debates if text_hash(item.text) not in tested]
    claims = [item.text for item in debates if item.labels == ("claim",)]
    others = [item.text for item in debates if item.labels == ("no_claim",)]
    advice = [x.text for x in load_dataset("argkp", "train") if _ADVICE.search(x.text)]
    lines = (
        (Path(__file__).parent / "written/claims.jsonl").read_text(encoding="utf-8").splitlines()
    )
    written = [Row(x["text"], labels=x["label"], weight=4) for x in map(json.loads, lines)]
    return [
        _public("claimbuster", [*_rows(claims, "claim", 2000), *_rows(others, "no_claim", 2600)]),
        _public("fm2", _rows((x.text for x in load_dataset("fm2", "dev")), "claim", 400)),
        _public("scifact", _rows((x.text for x in load_dataset("scifact", "dev")), "claim", 250)),
        _public("argkp", _rows((x[0].upper() + x[1:] for x in advice), "no_claim", 300)),
        Rows("written", written, credit="model-written and model-labelled", licence="MIT"),
    ]


def _rows(texts: Iterable[str], label: str, most: int) -> list[Row]:
    chosen = sorted({readable(text) for text in texts}, key=lambda x: (text_hash(x), x))[:most]
    return [Row(text, labels=label) for text in chosen]


def _public(name: str, rows: list[Row]) -> Rows:
    return Rows(name, rows, credit=SOURCES[name].credit, licence=SOURCES[name].licence)


def main() -> None:
    say = partial(print, file=sys.stderr)
    settings = {"layers": 6, "tuned_layers": 4, "epochs": 2, "rate": 1e-3, "rank": 16}
    # Whoever has a library has this base already.
    train(_DRAFT, *sources(), base=DEFAULT_EMBEDDER, progress=say, warn=say, **settings)  # pyright: ignore[reportArgumentType]
    folder = SHIPPED / CLAIMS_WEIGHTS
    shutil.rmtree(folder, ignore_errors=True)
    export_weights(_DRAFT, folder)
    card = (folder / CARD).read_text(encoding="utf-8").partition("\n")[2]
    (folder / CARD).write_text(_ABOUT + card, encoding="utf-8")
    remove_weights(_DRAFT)


if __name__ == "__main__":
    main()
