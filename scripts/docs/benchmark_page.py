"""The figures of docs/benchmarks.md, from the runs' summaries in docs/results."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rhetograph.evals.suites.files import load_suite
from rhetograph.schemas.state.base import Json


@dataclass(frozen=True)
class Results:
    """What the page's template asks of the summaries in `folder`."""

    folder: Path

    @cached_property
    def runs(self) -> dict[str, Json]:
        """The summary of every run that has been made, by its name."""
        files = sorted(self.folder.glob("*.json"))
        return {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in files}

    def machines(self) -> dict[str, str]:
        """A letter for each kind of hardware."""
        kinds = sorted({run["hardware"] for run in self.runs.values() if "hardware" in run})
        return {kind: chr(ord("A") + index) for index, kind in enumerate(kinds)}

    def seconds(self, run: Json) -> str:
        """The time a row, with its machine. A run that could reuse another's replies has none."""
        if "--no-cache" not in run["command"].split():
            return "not timed"
        # A text that the data holds twice is still asked once.
        asked = run["n"] - run["usage"]["cached_rows"]
        return f"{run['usage']['wall_seconds'] / asked:.2f} ({self.machines()[run['hardware']]})"

    def gain(self, name: str) -> Json:
        """In a comparison of two runs, how far the one that its command names first is ahead."""
        comparison = self.runs[name]
        scheme, baseline = (self.runs[run] for run in comparison["command"].split()[2:])
        [data] = comparison["datasets"]
        [pair], measure = data["pairs"], data["measures"][0]
        sign = 1 if pair["first"] == scheme["scheme"] else -1
        return {
            "scheme": scheme["graph"],
            "baseline": baseline["graph"],
            "data": data["dataset"],
            "n": data["n"],
            "difference": sign * pair["differences"][measure],
            "interval": sorted(sign * end for end in pair["intervals"][measure]),
        }

    @staticmethod
    def published(suite: str, scheme: str, data: str, *models: str) -> str:
        """A paper's figures for these models, as its suite records them."""
        figures = next(s for s in load_suite(suite).schemes if s.name == scheme).published[data]
        return ", ".join(f"{model} {100 * figures[model]:.1f}" for model in models)
