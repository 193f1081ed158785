"""How the cost of our own code grows, at a usual size and at ten times that.

    python -m rhetograph.evals.benchmarks.growth

Models are scripted or hashed, so that only the code around them is timed. It prints JSON lines.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ...graphs import build
from ...models import ScriptedModel
from ...schemas.taxonomy import load_taxonomy


def passages(count: int) -> None:
    text = "\n\n".join(f"Stall{n} sells fruit{n % 97} daily." for n in range(count))
    model = ScriptedModel(default="no_fallacy")
    options = {"checks": "fallacy", "detector": "fallacy_zero_shot"}
    build("check", model=model, **options).invoke({"text": text})


def quick_passages(count: int) -> None:
    build("check", quick=True).invoke({"text": "\n\n".join(f"Word{n}" for n in range(count))})


def labels(count: int) -> None:
    path = Path(os.environ["RHETOGRAPH_HOME"]) / f"labels{count}.toml"
    entries = (f'[[labels]]\nid = "label_{n}"\ndefinition = "Number {n}."\n' for n in range(count))
    path.write_text("".join(entries), encoding="utf-8")
    load_taxonomy(path)


def main() -> None:
    cases: dict[Callable[[int], None], int] = {passages: 200, quick_passages: 200, labels: 200}
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(RHETOGRAPH_HOME=home, RHETOGRAPH_EMBEDDER="hashed")
        for case, size in cases.items():
            case(2)
            for count in (size, 10 * size):
                started = time.process_time()
                case(count)
                seconds = round(time.process_time() - started, 2)
                print(json.dumps({"case": case.__name__, "size": count, "cpu_seconds": seconds}))


if __name__ == "__main__":
    main()
