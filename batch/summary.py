"""What a run has come to."""

from collections import Counter
from typing import Any

from ..schemas.results import Usage
from .journal import StoredRun

_CAUSES_SHOWN = 5


def summarize(run: StoredRun, stopped: str | None) -> dict[str, Any]:
    """The counts of a run, what was paid for it in all its sessions, and why rows failed."""
    statuses, labels, causes = Counter[str](), Counter[str](), Counter[str]()
    first_rows: dict[str, int] = {}
    for record in run:
        statuses[record["status"]] += 1
        given = [record["label"]] if record.get("label") else record.get("labels")
        labels.update(map(str, given or ()))
        cause = record.get("error")
        if cause and (cause in causes or len(causes) < _CAUSES_SHOWN):
            causes[cause] += 1
            first_rows.setdefault(cause, record["row"])
    warnings = [
        f"Row {first_rows[cause]}{f' and {count - 1:,} more' if count > 1 else ''}: {cause}"
        for cause, count in causes.items()
    ]
    if retry := len(run.to_retry()):
        warnings.append(
            f"Rows that failed for a cause that may pass: {retry:,}. Run again to retry."
        )
    return {
        "rows": run.total,
        "done": run.done,
        "failed": run.done - statuses["ok"] - statuses["abstained"],
        "statuses": dict(statuses.most_common()),
        "labels": dict(labels.most_common()),
        "usage": paid(run).model_dump(),
        "seconds": run.spent.get("seconds", 0),
        "stopped": stopped,
        "warnings": warnings,
    }


def paid(run: StoredRun) -> Usage:
    """Every call that was paid for, those of rows that didn't finish included."""
    return Usage.model_validate(run.spent.get("usage", {}))
