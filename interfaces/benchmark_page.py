"""The figures of docs/benchmarks.md, from the runs' summaries in docs/results."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..evals.suite_files import load_suite
from ..schemas.state import Json


@dataclass(frozen=True)
class Results:
    """What the page's template asks of the summaries in `folder`."""

    folder: Path

    def read(self, name: str) -> Json | None:
        """A run's summary, or None if it is yet to be made."""
        file = self.folder / f"{name}.json"
        return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None

    def runs(self) -> dict[str, Json]:
        """Every summary that has a command, by its name."""
        found = {file.stem: self.read(file.stem) for file in sorted(self.folder.glob("*.json"))}
        return {name: run for name, run in found.items() if run and "command" in run}

    def machines(self) -> dict[str, str]:
        """A letter for each kind of hardware."""
        kinds = sorted({run["hardware"] for run in self.runs().values()})
        return {kind: chr(ord("A") + index) for index, kind in enumerate(kinds)}

    def seconds(self, run: Json) -> str:
        """The time a row, with its machine. A run with cached replies has none."""
        usage = run["usage"]
        if usage["cached_rows"] or usage["partly_cached_rows"]:
            return "not timed"
        return f"{usage['wall_seconds'] / run['n']:.2f} ({self.machines()[run['hardware']]})"

    @staticmethod
    def published(suite: str, scheme: str, data: str, *models: str) -> str:
        """A paper's figures for these models, as its suite records them."""
        figures = next(s for s in load_suite(suite).schemes if s.name == scheme).published[data]
        return ", ".join(f"{model} {100 * figures[model]:.1f}" for model in models)
