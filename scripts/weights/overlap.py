"""Keeping test rows out of the mix. Sets share rows, so a split's name isn't enough."""

import re
from collections.abc import Iterable

from rhetograph.classifiers.scanning.wording import readable
from rhetograph.evals.datasets import load_dataset
from rhetograph.evals.datasets.catalogue import SOURCES

_RUN = 6


class TestRows:
    """The wording of every test split of the public sets for these tasks."""

    def __init__(self, *tasks: str) -> None:
        sets = (s for s in SOURCES.values() if s.task in tasks and not s.bring)
        self._runs = {
            run for s in sets for item in load_dataset(s.name, "test") for run in _runs(item.text)
        }

    def overlap(self, text: str) -> bool:
        """Whether half of a text's runs of six words, or ten of them, are in a test row."""
        found = [run in self._runs for run in _runs(text)]
        return sum(found) >= min(len(found) / 2, 10)


def _runs(text: str) -> Iterable[int]:
    words = tuple(re.findall(r"\w+", readable(text).casefold()))
    return (hash(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
