"""Make the runs behind docs/benchmarks.md, and keep their summaries in docs/results.

    python -m rhetograph.interfaces.benchmark_runs [NAME ...]

Without names it makes every run of docs/results/runs.toml that has no summary yet. An interrupted
run resumes. All share one process, so that loading the model is in no run's time.
"""

import json
import platform
import re
import shlex
import sys
import tomllib
from pathlib import Path

import psutil

from ..evals import compare
from ..graphs import build
from ..schemas.errors import unknown
from ..schemas.home import data_folder
from ..schemas.state import Json
from .cli import app

RESULTS = Path("docs/results")


def planned() -> dict[str, str | list[str]]:
    """By name, a run's commands or the names of the runs that a comparison is of."""
    return tomllib.loads((RESULTS / "runs.toml").read_text(encoding="utf-8"))


def record(name: str) -> None:
    """Make the run or comparison of this name, and keep its summary."""
    if (plan := planned().get(name)) is None:
        raise unknown("run", name, planned())
    summary = _run(name, plan) if isinstance(plan, str) else compare(*map(_folder, plan))
    (RESULTS / f"{name}.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


def _run(name: str, command: str) -> Json:
    steps = [shlex.split(step)[1:] for step in command.split(" && ")]
    steps[-1] += ["--out", str(_folder(name))]
    for arguments in steps:
        if app(arguments, standalone_mode=False):
            sys.exit(f"The run {name} stopped early. The same command resumes it.")
    summary = json.loads((_folder(name) / "summary.json").read_text(encoding="utf-8"))
    return {"command": command, "hardware": _hardware()} | summary


def _folder(name: str) -> Path:
    return data_folder("runs") / "benchmarks" / name


def _hardware() -> str:
    import torch

    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor()
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no CUDA GPU"
    return (
        f"{psutil.cpu_count()} cores of {processor} ({torch.backends.cpu.get_cpu_capability()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {gpu}"
    )


def main(names: list[str]) -> None:
    if names := names or [name for name in planned() if not (RESULTS / f"{name}.json").exists()]:
        build("fallacy_fused").invoke({"text": "This call loads the models."})
    for name in names:
        record(name)


if __name__ == "__main__":
    main(sys.argv[1:])
