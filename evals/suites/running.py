"""Running a suite: every cell of a paper's grid is an ordinary, resumable evaluation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...graphs import build
from ...models.loading import open_model
from ...retrieval import ExampleStore, Pattern
from ...schemas.errors import InputError, RhetographError, unknown
from ..datasets import Dataset, load_dataset
from ..datasets.catalogue import SOURCES
from ..datasets.items import digest
from ..runs.evaluation import evaluate
from ..runs.reading import FORMAT, Evaluation, read_evaluation
from ..runs.stores import train_store
from ..runs.trials import rows_for
from ..scoring import metrics
from ..scoring.answers import Answer
from ..scoring.bootstrap import interval
from ..scoring.summary import nothing_to_score, save_json
from .files import Entry, Subset, Suite
from .settings import as_begun, cell_options, missing_extra
from .trained import Trainer, weights_for


@dataclass(frozen=True)
class SuiteRun:
    """A suite and how to run it. `learn` is `training.learn`, from a later layer."""

    suite: Suite
    out: Path
    model: Any
    learn: Callable[..., object]
    only: Sequence[str] = ()
    """Names of schemes and of data to narrow the grid to."""
    split: str | None = None
    limit: int | None = None
    seed: int = 0
    repeats: int | None = None
    max_cost: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """Options for every graph, over the suite's own."""
    learning: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """Options of `learn_patterns`, such as its `model`, over the suite's own."""
    running: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """Further keywords of `evaluate`."""
    train: Trainer | None = None
    training: Mapping[str, Any] = field(default_factory=dict[str, Any])
    """Keywords of `train`, over the suite's own."""
    say: Callable[[str], None] = lambda _: None

    def run(self) -> dict[str, Any]:
        """Run what is missing, and give each figure beside the published ones."""
        cells = self._cells()
        data, warnings = self._data([key for _, key in cells])
        missing = {entry.name: missing_extra(self._options(entry)) for entry, _ in cells}
        warnings += [f"{name} was skipped. {why}" for name, why in missing.items() if why]
        cells = [(entry, key) for entry, key in cells if key in data and not missing[entry.name]]
        if not cells:
            raise InputError(" ".join(warnings))
        # A fault in the last cell should show before the first one is paid for.
        for entry, key in cells:
            rows_for(entry.graph or "", data[key], self._options(entry))
            if not entry.train:
                build(entry.graph or "", model=self.model, **self._options(entry))
            if entry.learn_from:
                build("learn_patterns", **self._learning()[0])
        runs: dict[tuple[str, str], Evaluation] = {}
        for number, (entry, key) in enumerate(cells, 1):
            self.say(f"[{number}/{len(cells)}] {entry.name} on {key}")
            spent = sum(run.spent.get("usage", {}).get("cost_usd") or 0 for run in runs.values())
            runs[entry.name, key] = self._evaluated(entry, key, data[key], spent, warnings)
        warnings += dict.fromkeys(note for run in runs.values() for note in run.setup.notes)
        failures = {cell: nothing_to_score(run.answers) for cell, run in runs.items()}
        warnings += [f"{name} on {key}: {why}" for (name, key), why in failures.items() if why]
        if self.limit or self.split or self.repeats or self.options or self.training:
            warnings.append("The rows or settings aren't the paper's, so compare with care.")
        ran = {name for name, _ in runs}
        idle = [e.name for e in self.suite.schemes if e.train and e.name not in ran]
        if idle and not self.only:
            warnings.append(
                f"These train weights, and run when --only names them: {', '.join(idle)}."
            )
        summary = {
            "format": FORMAT,
            "title": self.suite.title,
            "model": next((run.model for run in runs.values() if run.model), None),
            "all_failed": all(failures.values()),
            "results": list(_results(self.suite, runs)),
            "warnings": [*self.suite.notes, *dict.fromkeys(warnings)],
        }
        save_json(self.out / "summary.json", summary)
        return summary | {"out": str(self.out.absolute())}

    def _cells(self) -> list[tuple[Entry, str]]:
        suite = self.suite
        cells = [(e, key) for e in suite.schemes if e.graph for key in e.data or suite.data]
        schemes = {e.name: e.mean_of or (e.name,) for e in suite.schemes}
        keys = {key for _, key in cells}
        for name in set(self.only) - schemes.keys() - keys:
            raise unknown("scheme or data set of this suite", name, [*schemes, *keys])
        # Training a paper's baseline takes hours, and has nothing to do with the model under test.
        usual = {e.name for e in suite.schemes if not e.train} or schemes
        wanted = {part for name in self.only for part in schemes.get(name, ())} or usual
        cells = [c for c in cells if c[0].name in wanted and c[1] in (keys & {*self.only} or keys)]
        if not cells:
            raise InputError("The suite doesn't run those schemes on that data. Drop an --only.")
        return cells

    def _data(self, keys: Sequence[str]) -> tuple[dict[str, Dataset], list[str]]:
        """The rows under each key. Sets that users must bring are skipped if they aren't there."""
        data: dict[str, Dataset] = {}
        skipped: list[str] = []
        for key in dict.fromkeys(keys):
            subset = self.suite.subsets.get(key) or Subset(dataset=key)
            source = SOURCES.get(subset.dataset)
            if source and source.bring and not source.find():
                skipped.append(f"{key} was skipped: put {source.bring} at RHETOGRAPH_DATA/{key}.")
                continue
            data[key] = load_dataset(
                subset.dataset,
                self.split,
                limit=self.limit,
                seed=self.seed,
                where=subset.where,
                labels=subset.labels,
            )
        if not data:
            raise InputError(" ".join(skipped))
        return data, skipped

    def _options(self, entry: Entry) -> dict[str, Any]:
        if entry.train:  # What all schemes share is meant for a language model.
            return entry.options
        return cell_options(self.suite, entry, self.options)

    def _learning(self) -> tuple[dict[str, Any], bool]:
        """The options of `learn_patterns`, and whether it selects on the dev split."""
        options = {"model": self.model, **self.suite.learning, **self.learning}
        return options, options.pop("dev", False) not in (False, "false")

    def _learned(self, source: str, warnings: list[str]) -> ExampleStore:
        """The train split as a store, which learns its patterns the first time."""
        train, (options, on_dev) = load_dataset(source, "train"), self._learning()
        named = options | {k: open_model(v).name for k, v in options.items() if k.endswith("model")}
        plain, own = (
            self.out / "stores" / f"{train.name}-{digest([source, *parts])[:8]}"
            for parts in ([open_model(self.model).name], [named, on_dev])
        )
        # The first release named a store after its model alone, and learned with the defaults.
        released = plain.exists() and not self.learning
        store = train_store(train, plain if released else own)
        if not store.records(Pattern):
            self.say(f"Learning patterns from the train split of {train.name}")
            self.learn(store, dev=source if on_dev else None, **options)
        elif released:
            warnings.append(f"The patterns of {train.name} are older than the suite's settings.")
        return store

    def _evaluated(
        self, entry: Entry, key: str, rows: Dataset, spent: float, warnings: list[str]
    ) -> Evaluation:
        if self.max_cost is not None and spent >= self.max_cost:
            raise RhetographError("Stopped at the cost limit. Raise it and run again to go on.")
        store = self._learned(entry.learn_from, warnings) if entry.learn_from else None
        folder, wanted = self.out / f"{entry.name}-{Path(key).name}", self._options(entry)
        anew = self.running.get("overwrite")
        if (options := wanted if anew else as_begun(wanted, folder, self.options)) != wanted:
            warnings.append(f"{entry.name} on {key} is older than some of the suite's settings.")
        if entry.train and self.train:
            name = weights_for(entry.train, key, self.training, self.seed, self.train)
            options = options | {"weights": name}
        summary = evaluate(
            entry.graph or "",
            rows,
            model=self.model,
            example_store=store,
            seed=self.seed,
            repeats=self.repeats or entry.repeats or self.suite.repeats,
            out=folder,
            max_cost=self.max_cost and self.max_cost - spent,
            **self.running,
            graph_options=options,
        )
        run = read_evaluation(summary["out"])
        # A whole grid's transcripts would fill the memory.
        slim = [replace(a, result={**a.result, "transcript": None}) for a in run.answers]
        return replace(run, answers=slim)


def _results(suite: Suite, runs: Mapping[tuple[str, str], Evaluation]) -> Iterator[dict[str, Any]]:
    """A line for each scheme on each data set and pool, wherever all its parts were run."""
    for entry in suite.schemes:
        parts = entry.mean_of or (entry.name,)
        views = {key: ([key], {}) for key in entry.data or suite.data}
        for pool, where in suite.pools.items():
            if not entry.data or pool in entry.published:
                views[pool] = (list(entry.data or suite.data), where)
        for view, (keys, where) in views.items():
            if not all((part, key) in runs for part in parts for key in keys):
                continue
            # The parts of a mean are scored like repeats, and the data sets of a pool like one.
            answers: list[Answer] = [
                replace(
                    a, item=replace(a.item, id=key + a.item.id), repeat=a.repeat * len(parts) + at
                )
                for at, part in enumerate(parts)
                for key in keys
                for a in runs[part, key].answers
                if where.items() <= a.item.columns.items()
            ]
            if answers:
                task = runs[parts[0], keys[0]].setup.task
                measure = suite.measure or metrics.measures(answers, task)[0]
                row = metrics.score_row(answers, [measure])
                yield {
                    "scheme": entry.name,
                    "data": view,
                    "n": row["n"],
                    "measure": measure,
                    "score": row[measure],
                    "interval": interval(answers, measure),
                    "baseline": row[f"{measure}_baseline"],
                    "failed": sum(answer.failed for answer in answers),
                    "without_near_duplicates": metrics.without_near_duplicates(answers, [measure]),
                    "published": entry.published.get(view, {}),
                }
