"""How long `check` takes on the encoder, and how much memory it needs.

    python -m rhetograph.evals.benchmarks.check_speed examples/article.txt [--model-too]

Run it once beforehand, so that nothing is downloaded, and then on an idle machine. It prints JSON
lines. The news articles are real ones of `isot`.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...classifiers.scanning.sentences import split
from ...graphs import build
from ..datasets import load_dataset

_COMMAND = [sys.executable, "-c", "from rhetograph.interfaces.cli import main; main()"]
_PLAIN_BASE = "FacebookAI/roberta-base"
_LENGTHS = (2_000, 20_000, 200_000)


def cold(file: Path, *flags: str) -> dict[str, float]:
    """One `rhetograph check` in a new process with an empty home: its seconds and peak memory."""
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        child = subprocess.Popen(
            [*_COMMAND, "check", str(file), *flags],
            env=os.environ | {"RHETOGRAPH_HOME": home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"rhetograph check {file} {' '.join(flags)} failed. Run it to see why.")
    # macOS counts bytes, and Linux kibibytes.
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": round(seconds, 1), "peak_gb": round(peak / 1e9, 2)}


async def cold_mcp(text: str) -> dict[str, float]:
    """From starting the server to the answer of its first `check_text`."""
    from mcp import Client, StdioServerParameters

    started = time.perf_counter()
    arguments = [*_COMMAND[1:], "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        result = await client.call_tool("check_text", {"text": text})
        if result.is_error:
            raise SystemExit(f"check_text failed: {result.content}")
        return {"seconds": round(time.perf_counter() - started, 1)}


def warm(articles: Sequence[str]) -> dict[str, float]:
    """A warm check beside stock roberta-base over the same sentences, sorted into batches of 8."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    graph = build("check", engine="encoder")
    tokenizer: Any = AutoTokenizer.from_pretrained(_PLAIN_BASE)
    model: Any = AutoModel.from_pretrained(_PLAIN_BASE).eval()

    def plain(text: str) -> None:
        sentences = sorted((text[each.start : each.end] for each in split(text)), key=len)
        with torch.inference_mode():
            for at in range(0, len(sentences), 8):
                batch = sentences[at : at + 8]
                model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    ours, theirs = _median(lambda t: graph.invoke({"text": t}), articles), _median(plain, articles)
    words = statistics.median(len(text.split()) for text in articles)
    return {"words": words, "check_seconds": ours, "roberta_seconds": theirs}


def _median(work: Callable[[str], object], texts: Sequence[str]) -> float:
    work(texts[0])
    times: list[float] = []
    for text in texts:
        started = time.perf_counter()
        work(text)
        times.append(time.perf_counter() - started)
    return round(statistics.median(times), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model-too", action="store_true", help="Also time engine=model.")
    given = parser.parse_args()

    def say(case: str, figures: dict[str, float]) -> None:
        print(json.dumps({"case": case} | figures), flush=True)

    say("cold, encoder", cold(given.file, "--engine", "encoder"))
    if given.model_too:
        say("cold, model", cold(given.file, "--engine", "model"))
    say("cold, MCP", asyncio.run(cold_mcp(given.file.read_text(encoding="utf-8"))))
    rows = load_dataset("isot", where={"subject": ["politicsNews", "worldnews"]}, limit=150)
    news = [row.inputs["text"] for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        for length in _LENGTHS:
            (file := Path(folder, "news.txt")).write_text("\n\n".join(news)[:length], "utf-8")
            say(f"cold, {length:,} characters", cold(file, "--engine", "encoder"))
    say("warm, news", warm(news[:15]))


if __name__ == "__main__":
    main()
