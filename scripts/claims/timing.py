"""Times a warm claim, and a search of 100,000 passages. Run it on an idle machine.

    python -m scripts.claims.timing

It needs fm2 (`rhetograph data fetch`), and keeps the libraries `pool-fm2-dev` and `timing`. The
large one is fm2's words in a random order, under the embedder `hashed`, which fills it quickly.
"""

import os
import random
import time
from collections.abc import Callable, Sequence
from statistics import median

from rhetograph.evals import load_dataset
from rhetograph.evals.runs.pools import pooled_library
from rhetograph.graphs import build
from rhetograph.retrieval import Library
from rhetograph.retrieval.evidence import Page
from rhetograph.retrieval.index.embedders import HASHED

DOCUMENTS, PASSAGES, WORDS = 2000, 50, 40
CLAIMS = 30


def large_library(words: Sequence[str]) -> Library:
    chance, library = random.Random(0), Library("timing")
    os.environ["RHETOGRAPH_EMBEDDER"] = HASHED

    def text() -> str:
        return "\n\n".join(" ".join(chance.choices(words, k=WORDS)) for _ in range(PASSAGES))

    library.add_pages(Page(text(), f"document {number}") for number in range(DOCUMENTS))
    return library


def report(what: str, work: Callable[[str], object], claims: Sequence[str]) -> None:
    """The first claim loads the models, outside the clock."""
    seconds: list[float] = []
    for claim in claims:
        started = time.perf_counter()
        work(claim)
        seconds.append(time.perf_counter() - started)
    print(f"{what}: median {median(seconds[1:]):.2f} s, slowest {max(seconds[1:]):.2f} s")


def main() -> None:
    rows = load_dataset("fm2", "dev")
    assert rows.pool
    claims = [item.text for item in rows.sample(CLAIMS + 1)]
    graph = build("verify", engine="encoder", evidence=[pooled_library(rows.pool)])
    report("a warm claim", lambda claim: graph.invoke({"text": claim}), claims)
    library = large_library(
        [w for *_, text in rows.pool.read() for w in text.split() if w.isalnum()]
    )
    report(f"a search of {library.summary()['passages']:,} passages", library.search, claims)


if __name__ == "__main__":
    main()
