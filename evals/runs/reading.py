"""An evaluation run, read back from its folder. That takes neither the model nor the data."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ...batch.journal import read_run
from ...schemas.errors import InputError
from ..datasets import Task
from ..datasets.own_labels import set_name
from ..scoring.answers import Answer
from .adapters import ADAPTERS

FORMAT = 1


class Setup(BaseModel):
    """What an evaluation adds to a run's settings."""

    evaluation_format: int = FORMAT
    scheme: str
    """The graph, with the options that were chosen for it."""
    dataset: str
    split: str
    task: Task
    taxonomy: str | None
    seed: int
    repeats: int
    groups: tuple[str, ...]
    notes: tuple[str, ...]
    counts_as: dict[str, str]
    """The data set's label for each label of another taxonomy that the graph answered in."""
    examples: str | None
    """Where the graph's stored examples and patterns came from, in words."""
    store_labels: tuple[str, ...] | None


@dataclass(frozen=True)
class Evaluation:
    """A finished run."""

    folder: Path
    graph: str
    model: str | None
    options: dict[str, Any]
    setup: Setup
    answers: list[Answer]
    spent: dict[str, Any]


def read_evaluation(folder: str | os.PathLike[str]) -> Evaluation:
    """The run in `folder`. An unfinished one is refused, since its rows are no fair sample."""
    run = read_run(Path(folder).expanduser())
    if run.settings.get("evaluation_format", FORMAT) != FORMAT:
        raise InputError(f"The run in {folder} was made by a newer Rhetograph. Upgrade to use it.")
    try:
        setup = Setup.model_validate(run.settings)
    except ValidationError:
        raise InputError(f"The run in {folder} wasn't made by `rhetograph eval`.") from None
    if run.done < run.total:
        raise InputError(
            f"The run in {folder} has {run.done} of its {run.total} rows. "
            "Run its command again to finish it."
        )
    graph = run.settings["graph"]
    return Evaluation(
        folder=run.folder.absolute(),
        graph=graph,
        model=run.settings["model"],
        options=run.settings["options"],
        setup=setup,
        answers=[_comparable(Answer.from_record(record), graph, setup) for record in run],
        spent=run.spent,
    )


def _comparable(answer: Answer, graph: str, setup: Setup) -> Answer:
    """The answer as one label, of the data set's own taxonomy."""
    result = dict(answer.result)
    if graph in ADAPTERS and answer.status != "error":
        result |= ADAPTERS[graph].verdict(answer, setup.task)
    if setup.task == "label_sets":
        given = result.get("labels") or ()
        found = [{"strategy": label, "present": True} for label in given]
        result |= {"label": set_name(given), "strategies": found, "confidence": None}
    if label := result.get("label"):
        result["label"] = setup.counts_as.get(label, label)
    if ranking := result.get("ranking"):
        result["ranking"] = list(dict.fromkeys(setup.counts_as.get(x, x) for x in ranking))
    return replace(answer, result=result)
