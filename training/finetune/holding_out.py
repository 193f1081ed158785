"""Choosing the rows to hold out, so that no near-duplicate of one is trained on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .rows import Row, counted

_SHARE = 0.2
# Of one source and head. Beyond this, held-out rows cost more than they tell.
_MOST_ROWS = 600
_LEAST_OVERLAP = 0.8


class _Likeness:
    """Finds the rows that share 80% of a row's words (Jaccard), or its group."""

    def __init__(self, rows: Sequence[Row]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        vectorizer: Any = CountVectorizer(token_pattern=r"\w+", binary=True)
        # It refuses to have no word at all.
        self._words: Any = vectorizer.fit_transform([*(row.text for row in rows), "_"])[:-1]
        self._by_word: Any = self._words.T.tocsr()
        self._sizes = np.asarray(self._words.sum(axis=1)).ravel()
        self._keys = [[row.text, *[(row.source, row.group)] * bool(row.group)] for row in rows]
        self._sharing: dict[object, list[int]] = defaultdict(list)
        for at, keys in enumerate(self._keys):
            for key in keys:
                self._sharing[key].append(at)

    def near(self, at: int) -> set[int]:
        shared = (self._words[at] @ self._by_word).toarray().ravel()
        either = np.maximum(self._sizes[at] + self._sizes - shared, 1)
        similar = np.flatnonzero(shared / either >= _LEAST_OVERLAP).tolist()
        return {*similar, *self._sharing[self._keys[at][0]]}

    def bound(self, at: int) -> set[int]:
        return self.near(at).union(*(self._sharing[key] for key in self._keys[at]))


def hold_out(rows: Sequence[Row], seed: int) -> tuple[list[Row], list[str]]:
    """The rows, each marked as held out or not, and what to tell the user."""
    likeness = _Likeness(rows)
    with_dev = {row.head for row in rows if row.held_out is not False}
    sides = [row.held_out if row.head in with_dev else None for row in rows]
    given = [at for at, side in enumerate(sides) if side]
    leaking = {at for at in given if not all(sides[other] for other in likeness.near(at))}
    # What the user holds out is never trained on, so their near-duplicates aren't scored either.
    _draw(rows, sides, likeness, random.Random(seed))
    kept = [
        replace(row, held_out=bool(sides[at])) for at, row in enumerate(rows) if at not in leaking
    ]
    note = f"Left out {counted(len(leaking), 'dev row')} with a near-duplicate among the others."
    return kept, [note] * bool(leaking)


def _draw(
    rows: Sequence[Row], sides: list[bool | None], likeness: _Likeness, chance: random.Random
) -> None:
    """Decide the open sides: a share of each label of each source, the rarest labels first."""
    open_ = [at for at, side in enumerate(sides) if side is None]
    chance.shuffle(open_)
    sizes = Counter((rows[at].source, rows[at].head) for at in open_)
    strata: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for at in open_:
        for label in rows[at].labels or [""]:
            strata[rows[at].source, rows[at].head, label].append(at)
    for (source, head, _), members in sorted(strata.items(), key=lambda each: len(each[1])):
        share = min(_SHARE, _MOST_ROWS / sizes[source, head])
        wanted = max(round(share * len(members)), min(5, len(members) // 5))
        own = set(members)
        held = sum(bool(sides[at]) for at in members)
        for at in members:
            if held >= wanted:
                break
            if sides[at] is None:
                largest = max(2, round(share * sizes[source, head]))
                cluster, free = _cluster(at, sides, likeness, largest)
                # Half of a label's rows always stay to be learned from.
                free = free and held + len(cluster & own) <= len(members) / 2
                for member in cluster:
                    sides[member] = free
                held += len(cluster & own) * free


def _cluster(
    first: int, sides: list[bool | None], likeness: _Likeness, largest: int
) -> tuple[set[int], bool]:
    """The open rows that are tied to this one, and whether they can be held out together."""
    found, waiting = {first}, [first]
    while waiting:
        bound = likeness.bound(waiting.pop())
        new = {at for at in bound if sides[at] is None} - found
        found |= new
        waiting += new
        if len(found) > largest or any(sides[at] is False for at in bound):
            return found, False
    return found, True
