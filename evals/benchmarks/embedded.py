"""The embedded model beside a stock pipeline and llama.cpp: agreement, memory and speed.

Each entrant runs in a process of its own, on the same rows, prompts and token caps. Its figures are
saved in the output folder as it finishes, and the same command resumes.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from ...graphs import build
from ...models.loading import DEFAULT_MODEL
from ...schemas.state.base import Json
from ..datasets import load_dataset
from . import peers

# The rows of each timed graph.
_TIMED = {"fallacy_definitions": 20, "fallacy_warm_up": 3}
_AGREEMENT_ROWS = 100
_IN_FLIGHT = 16
_ENTRANTS = ("float32-labels", "ours-labels", "ours", "ours-one-by-one", "llama.cpp", "stock")


def main(
    out: Annotated[Path, typer.Argument(help="The folder for the figures.")],
    model: str = DEFAULT_MODEL,
    gguf: Annotated[
        Path | None, typer.Option(help="The same model for llama.cpp, as Q4_0.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help=f"Of: {', '.join(_ENTRANTS)}.")] = None,
    child: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for entrant in only or _ENTRANTS:
        saved = out / f"{entrant}.json"
        if child:
            saved.write_text(json.dumps(_measure(entrant, model, gguf)))
        elif not saved.exists() and (gguf or entrant != "llama.cpp"):
            print(f"Running {entrant}", file=sys.stderr)
            # An empty home, so that no entrant starts from another's prefix cache.
            with tempfile.TemporaryDirectory() as home:
                exact = {"RHETOGRAPH_PRECISION": "float32"} if entrant == "float32-labels" else {}
                command = [sys.executable, "-m", f"{__package__}.embedded", out, "--child"]
                command += [
                    "--model",
                    model,
                    "--only",
                    entrant,
                    *(["--gguf", gguf] if gguf else []),
                ]
                settings = {"RHETOGRAPH_HOME": home, "RHETOGRAPH_DEVICE": "cpu", **exact}
                subprocess.run(command, env=os.environ | settings, check=True)
    if not child:
        print(json.dumps(_report(out), indent=2))


def _measure(entrant: str, name: str, gguf: Path | None) -> Json:
    dataset = load_dataset("logic", "dev")
    started = time.perf_counter()
    model: Any = name
    if entrant == "stock":
        model = peers.stock_pipeline(name.removeprefix("hf:"))
    elif entrant == "llama.cpp" and gguf:
        model = peers.llama_cpp(name.removeprefix("hf:"), gguf)
    # A first, untimed row loads the weights and fills the prefix cache of those that have one.
    build("fallacy_definitions", model=model, taxonomy="logic").invoke({"text": "It is so."})
    figures: Json = {"seconds_to_first_label": round(time.perf_counter() - started, 1)}
    only_labels = entrant.endswith("-labels")
    for scheme, count in (
        {"fallacy_definitions": _AGREEMENT_ROWS} if only_labels else _TIMED
    ).items():
        graph = build(scheme, model=model, taxonomy="logic")
        items = dataset.sample(count, 0).items
        in_flight = _IN_FLIGHT if only_labels or entrant == "ours" else 1
        started = time.perf_counter()
        results = graph.batch([item.inputs for item in items], {"max_concurrency": in_flight})
        seconds = time.perf_counter() - started
        figures[scheme] = {
            "rows": count,
            "right": sum(r["label"] in i.labels for r, i in zip(results, items, strict=True)),
            "output_tokens": sum(result["usage"]["output_tokens"] for result in results),
            **({} if only_labels else {"seconds_a_row": round(seconds / count, 3)}),
        }
        if only_labels:
            figures["probabilities"] = [result["probabilities"] for result in results]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return figures | {"peak_gb": round(peak / 1e9, 2)}


def _report(out: Path) -> Json:
    saved = {name: out / f"{name}.json" for name in _ENTRANTS}
    report = {name: json.loads(path.read_text()) for name, path in saved.items() if path.exists()}
    exact, ours = (report.get(name, {}).pop("probabilities", None) for name in _ENTRANTS[:2])
    if exact and ours:
        pairs = list(zip(exact, ours, strict=True))
        moved = sum(abs(a[label] - b[label]) for a, b in pairs for label in a) / 2
        report["agreement"] = {
            "rows": len(pairs),
            "same_label": sum(max(a, key=a.get) == max(b, key=b.get) for a, b in pairs),
            "mean_probability_moved": round(moved / len(pairs), 4),
        }
    return report


if __name__ == "__main__":
    typer.run(main)
