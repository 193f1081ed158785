"""The batch runner's speed beside a bare AsyncOpenAI loop, and its memory on a long file.

Run as `python -m rhetograph.evals.benchmarks.batch speed`, or with `memory`.
"""

import argparse
import asyncio
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .slow_server import slow_server

GRAPH, MODEL = "fallacy_zero_shot", "gpt-5.4-mini"
DELAY, CONCURRENCY = 0.5, 64


def speed(rows: int) -> dict[str, Any]:
    """Rows a second. Imports are outside the clock; reading, building and writing are inside."""
    import genai_prices
    import langchain_openai

    from ...batch import run_batch

    del genai_prices, langchain_openai
    with slow_server(DELAY) as url, TemporaryDirectory() as scratch:
        os.environ.update(_environment(url, Path(scratch)))
        file = _write_rows(Path(scratch), rows)
        bare = asyncio.run(_bare_loop(rows))
        started = time.perf_counter()
        summary = run_batch(
            GRAPH,
            file,
            Path(scratch, "out.jsonl"),
            model=f"openai:{MODEL}",
            concurrency=CONCURRENCY,
        )
        ours = time.perf_counter() - started
    _check(summary, rows, rows)
    ideal = CONCURRENCY / DELAY
    return {"rows": rows, "ideal_rows_a_second": ideal} | {
        name: {"rows_a_second": round(rows / took, 1), "of_ideal": round(rows / took / ideal, 3)}
        for name, took in (("bare_async_openai", bare), ("run_batch", ours))
    }


def memory(rows: int, copies: int) -> dict[str, Any]:
    """The peak resident memory of `rhetograph batch` at a tenth of `rows`, and at `rows`."""
    with slow_server(0) as url:
        peaks = {count: _peak_megabytes(url, count, copies) for count in (rows // 10, rows)}
    return {"peak_megabytes": peaks, "ratio": round(peaks[rows] / peaks[rows // 10], 3)}


async def _bare_loop(rows: int) -> float:
    from openai import AsyncOpenAI

    texts = map(_text, range(rows))

    async def work() -> None:
        for text in texts:
            await completions.create(model=MODEL, messages=[{"role": "user", "content": text}])

    async with AsyncOpenAI(max_retries=0) as client:
        completions = client.chat.completions
        started = time.perf_counter()
        await asyncio.gather(*(work() for _ in range(CONCURRENCY)))
        return time.perf_counter() - started


def _peak_megabytes(url: str, rows: int, copies: int) -> int:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = _write_rows(folder, rows, copies)
        command = [
            *(sys.executable, "-c", "from rhetograph.interfaces.cli import main; main()"),
            *("batch", GRAPH, file, "--out", folder / "out.jsonl", "--json"),
            *("--model", f"openai:{MODEL}", "--concurrency", str(CONCURRENCY)),
        ]
        with (folder / "summary.json").open("w") as printed:
            child = subprocess.Popen(
                command, env=os.environ | _environment(url, folder), stdout=printed
            )
        peak = os.wait4(child.pid, 0)[2].ru_maxrss
        _check(json.loads((folder / "summary.json").read_text()), rows, rows // copies)
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def _environment(url: str, folder: Path) -> dict[str, str]:
    return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "RHETOGRAPH_HOME": str(folder)}


def _text(row: int) -> str:
    return f"All {row} people I asked have bought one, so it must be the best there is. " * 4


def _write_rows(folder: Path, rows: int, copies: int = 1) -> Path:
    with (folder / "in.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows((row, _text(row % (rows // copies))) for row in range(rows))
    return folder / "in.csv"


def _check(summary: dict[str, Any], rows: int, texts: int) -> None:
    """A figure counts only if every text was really asked, and every row answered."""
    if summary["statuses"] != {"ok": rows} or summary["usage"]["calls"] != texts:
        sys.exit(f"The run didn't make one good call a text: {summary}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "memory"])
    parser.add_argument("--rows", type=int, help="3,200 for speed and 100,000 for memory")
    parser.add_argument(
        "--copies", type=int, default=1, help="for a shorter memory run: how often each text occurs"
    )
    chosen = parser.parse_args()
    if chosen.what == "speed":
        figures = speed(chosen.rows or 3200)
    else:
        figures = memory(chosen.rows or 100_000, chosen.copies)
    print(json.dumps(figures, indent=2))
