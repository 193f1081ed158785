"""Make the runs behind docs/benchmarks.md, and keep their summaries in docs/results.

    python -m scripts.docs.benchmark_runs [NAME ...]

Without names it makes every run of docs/results/runs.toml that has no summary yet. An interrupted
run resumes.
"""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil

from rhetograph.evals import compare
from rhetograph.graphs import build
from rhetograph.interfaces.cli import app
from rhetograph.schemas.errors import unknown
from rhetograph.schemas.home import data_folder
from rhetograph.schemas.state.base import Json

RESULTS = Path("docs/results")


def planned() -> dict[str, str]:
    """Each run's command, or several joined by `&&`, by the run's name."""
    return tomllib.loads((RESULTS / "runs.toml").read_text(encoding="utf-8"))


def record(name: str) -> None:
    """Make the run of this name, and keep its summary."""
    if (command := planned().get(name)) is None:
        raise unknown("run", name, planned())
    folders = data_folder("runs") / "benchmarks"
    steps = [shlex.split(step)[1:] for step in command.split(" && ")]
    if steps[0][0] == "compare":
        summary = compare(*(folders / run for run in steps[0][1:]))
    else:
        summary = {"hardware": _hardware()} | _evaluated(steps, folders / name)
    kept = json.dumps({"command": command} | summary, indent=2)
    (RESULTS / f"{name}.json").write_text(f"{kept}\n", encoding="utf-8")


def _evaluated(steps: list[list[str]], folder: Path) -> Json:
    for arguments in [*steps[:-1], [*steps[-1], "--out", str(folder)]]:
        if app(arguments, standalone_mode=False):
            sys.exit(f"The run {folder.name} stopped early. The same command resumes it.")
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def _hardware() -> str:
    import torch

    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor()
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no CUDA GPU"
    forced = os.environ.get("RHETOGRAPH_PRECISION")
    return (
        f"{psutil.cpu_count()} cores of {processor} ({torch.backends.cpu.get_cpu_capability()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {gpu}"
    ) + (f", RHETOGRAPH_PRECISION={forced}" if forced else "")


def main(names: list[str]) -> None:
    """Each run has a process of its own, or it would find another's prompts already read."""
    if len(names) == 1:
        if "--no-cache" in planned().get(names[0], ""):
            build("fallacy_fused").invoke({"text": "This loads the models, outside the clock."})
        record(names[0])
        return
    for name in names or [name for name in planned() if not (RESULTS / f"{name}.json").exists()]:
        command = [sys.executable, "-m", f"{__package__}.benchmark_runs", name]
        if code := subprocess.run(command, check=False).returncode:
            sys.exit(code)


if __name__ == "__main__":
    main(sys.argv[1:])
