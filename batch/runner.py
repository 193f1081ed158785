"""A graph run over many items, into a folder from which it can be resumed and read back."""

import hashlib
import json
import math
from collections.abc import Generator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ..models.scope import call_scope
from ..schemas.errors import InputError, ModelError, RhetographError, StoreError
from .engines import Engine, Limits, on_threads
from .jobs import BatchJob, Items
from .journal import Journal, open_journal
from .output import Output, open_output
from .plan import Plan, make_plan
from .progress import Meter
from .session import Session
from .summary import paid, summarize

DEFAULT_CONCURRENCY = 16
MAX_CONCURRENCY = 512


def run_items(
    job: BatchJob | Plan,
    items: Items,
    folder: Path,
    *,
    about: Mapping[str, Any] | None = None,
    out: Path | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    cache: bool = True,
    overwrite: bool = False,
    retry_failed: bool = False,
    progress: bool = False,
    engine: Engine = on_threads,
) -> dict[str, Any]:
    """Run the items that `folder` has no record of yet, and return the run's summary.

    `about` is stored with the settings, and must be the same when the run is resumed. The records
    are also written to `out`, in order. Without `cache` the run keeps its replies to itself.
    """
    plan = job if isinstance(job, Plan) else make_plan(job)
    concurrency = DEFAULT_CONCURRENCY if concurrency is None else concurrency
    check_limits(plan, concurrency, max_cost)
    settings = settings_of(plan, items, about)
    cache_file = None if cache else folder / "replies.sqlite"
    name, slim = out or folder, "slim" in settings
    with (
        _disk_faults(name),
        open_journal(folder, name) as journal,
        open_output(out, journal, slim=slim) if out else nullcontext() as output,
    ):
        if plan.on_model and journal.settings.get("store") and not overwrite:
            # It was begun on a model, when that was the default, and goes on as it began.
            plan = make_plan(plan.on_model)
            settings = settings_of(plan, items, about)
        changes = journal.changes(settings, plan.at_default)
        if overwrite or not _resumes(journal, output, changes, name, slim):
            if output:
                output.clear()
            for stale in folder.glob("replies.sqlite*"):
                stale.unlink()
            journal.start(settings, len(items))
        elif retry_failed:
            journal.retry_failed()
        budget = None if max_cost is None else max_cost - (paid(journal).cost_usd or 0)
        limits = Limits(concurrency, budget, journal.spent.get("dearest"), cache_file)
        with (
            _saying_what_is_kept(journal),
            Meter(len(items), shown=progress) as meter,
            call_scope(progress=meter.hear),
            engine(plan, limits) as running,
        ):
            if journal.done:
                meter.say(f"Resuming: {journal.done:,} of {journal.total:,} rows are recorded.")
            out_of_money = Session(journal, output, meter).run(items, running)
        summary = summarize(journal, "max_cost" if out_of_money else None)
    if out_of_money:
        summary["warnings"].append(
            "Stopped at the cost limit. Raise it and run again to go on."
            if summary["usage"]["cost_usd"] is not None
            else "Stopped, since the server reports no tokens and the cost limit can't be kept."
        )
    return summary


def check_limits(plan: Plan, concurrency: int, max_cost: float | None) -> None:
    """Raise `InputError` for a limit that makes no sense, or that couldn't be kept."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
    if max_cost is None:
        return
    if not math.isfinite(max_cost) or max_cost <= 0:
        raise InputError(f"The cost limit must be a number of dollars above 0, not {max_cost}.")
    if plan.unpriced:
        raise InputError(
            f"The price of {plan.unpriced[0]} isn't known, so a cost limit can't be kept. "
            "Leave the limit out; a dry run shows the tokens to expect."
        )


def settings_of(plan: Plan, items: Items, about: Mapping[str, Any] | None) -> dict[str, Any]:
    """All that decides a run's results. The input counts by its content, not by its file."""
    content = hashlib.sha256()
    for item in items:
        content.update(json.dumps(vars(item)).encode())
    return {**plan.settings, **(about or {}), "input": content.hexdigest()}


def _resumes(
    journal: Journal, output: Output | None, changes: list[str], name: Path, slim: bool
) -> bool:
    """Whether to go on with the journal, or else start anew. Raises if either would lose work."""
    if output and not output.is_ours():
        whose = "was changed after this run wrote it" if journal.done else "isn't this run's"
        if journal.done and slim != ("slim" in journal.settings):
            whose = f"was written {'without' if slim else 'with'} --slim"
        raise InputError(
            f"{name} exists and {whose}. Choose another output, or pass --overwrite to replace it."
        )
    if changes and journal.done > journal.failed() and not (output and output.new):
        raise InputError(
            f"{name} belongs to a run with other settings: {'; '.join(changes)}. Restore them to "
            "resume, choose another output, or pass --overwrite to start again."
        )
    return not changes


@contextmanager
def _disk_faults(name: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        where = error.filename or f"{name} or its journal"
        raise RhetographError(
            f"Couldn't write {where}: {error.strerror or error}. "
            "Make room or mend that, then run the same command to resume."
        ) from error


@contextmanager
def _saying_what_is_kept(journal: Journal) -> Generator[None]:
    try:
        yield
    except (ModelError, StoreError, KeyboardInterrupt, SystemExit) as stop:
        good = journal.done - len(journal.to_retry())
        kept = f"{good:,} of {journal.total:,} rows are done; run the same command to resume."
        if isinstance(stop, RhetographError):
            stop.args = (f"{stop} {kept}",)
        else:
            stop.add_note(kept)
        raise
