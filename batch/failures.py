"""Telling a row's own failure from one that every row would meet."""

from ..schemas.errors import InputError, ModelError, RhetographError, StoreError
from .journal import Journal
from .worker import Outcome

# How many rows may fail one after another before the model, and not the rows, is blamed.
_STREAK = 10
_STREAK_UNREACHABLE = 3


class Triage:
    """Records outcomes, and says when one is a reason to stop the run."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._failed_before = journal.to_retry()
        self._stopped_by = journal.stopped_by
        self._streak: list[Outcome] = []
        self._unreachable = 0
        self._last: RhetographError | None = None

    def record(self, outcome: Outcome) -> RhetographError | None:
        """Put the outcome in the journal. Returns the error that ends the run, if it is one."""
        record, error = outcome
        cause = error.cause if isinstance(error, ModelError) else None
        if isinstance(error, StoreError):
            return error
        # A firewall may answer 403 to one row's words. If that row stopped the run before, it
        # is passed over, and it takes another one to stop it.
        if cause in ("key", "quota", "model") and record["row"] != self._stopped_by:
            self._journal.note_stop(record["row"])
            return error
        own_fault = isinstance(error, InputError) or cause == "request"
        self._journal.add(record, retry=error is not None and not own_fault)
        if error is None or isinstance(error, InputError):
            if error is None and (record.get("usage") or {}).get("calls"):
                self._streak, self._unreachable = [], 0
            return None
        self._last = error
        self._unreachable += cause == "unreachable"
        # Rows that fail in every session mustn't keep a resumed run from reaching the others.
        if cause == "unreachable" or record["row"] not in self._failed_before:
            self._streak.append(outcome)
        if len(self._streak) >= _STREAK or self._unreachable >= _STREAK_UNREACHABLE:
            return self._blame_the_model(error)
        return None

    def verdict(self) -> RhetographError | None:
        """The error for a run that ran out of rows before a streak could form."""
        nothing_answered = self._journal.done == self._journal.failed()
        if self._last and (self._unreachable or nothing_answered):
            return self._blame_the_model(self._last)
        return None

    def _blame_the_model(self, error: RhetographError) -> RhetographError:
        for outcome in self._streak:
            if outcome.record["row"] not in self._journal.to_retry():
                self._journal.add(outcome.record, retry=True)
        return error
