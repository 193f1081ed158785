"""Rows that a classifier can learn. A test file takes a fixture with `store = cued.store`."""

import json
import random
import re

import pytest

from rhetograph.models import ScriptedModel
from rhetograph.retrieval import Example, ExampleStore

CUES = {
    "ad_hominem": "he is a rude fool so ignore him",
    "ad_populum": "everyone buys it so it must work",
    "false_dilemma": "either we act or all is lost",
}
FILLER = [f"{a}{b}" for a in ("ba", "ko", "mi", "tu", "re", "so") for b in ("n", "lt", "sk", "m")]


def made_up(count, *, seed=0, noise=0.0):
    """Numbered rows with their label's cue, or in a share `noise` of them with any label's."""
    dice = random.Random(seed)
    rows = []
    for number in range(count):
        label = list(CUES)[number % len(CUES)]
        cue = CUES[dice.choice(list(CUES)) if dice.random() < noise else label]
        text = f"{' '.join(dice.sample(FILLER, 3))} {cue} row{seed}x{number}"
        rows.append({"text": text, "label": label})
    return rows


def gold_of(prompt):
    """The label of the made-up row that ends a prompt."""
    return list(CUES)[int(re.findall(r"row\d+x(\d+)", prompt)[-1]) % len(CUES)]


@pytest.fixture
def rows():
    return made_up


@pytest.fixture
def oracle():
    """A model that is always right, and gives no probabilities."""
    return ScriptedModel(default=lambda messages: gold_of(messages[-1].text))


@pytest.fixture
def store(three):
    """A store that tells its three labels apart by their cues."""
    made = ExampleStore("mine")
    made.add((Example(**row) for row in made_up(45)), taxonomy=three)
    return made


@pytest.fixture
def labelled(tmp_path):
    """Writes rows as a labelled file."""

    def write(rows, name="rows.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
