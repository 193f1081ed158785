"""The fixtures `store` and `three`, which every test may use."""

import pytest

from rhetograph.retrieval import Example, ExampleStore
from rhetograph.schemas.taxonomy import Taxonomy, load_taxonomy

EXAMPLES = {
    "ad_hominem": [
        "Ignore her budget plan, she failed maths at school.",
        "His view on the bridge is worthless because he is a rude man.",
        "Only a fool with that haircut would argue for longer library hours.",
    ],
    "ad_populum": [
        "Everyone in town drinks this tea, so it must cure colds.",
        "Millions bought the phone, so it is the best phone.",
        "All my neighbours paint their doors green, so green is correct.",
    ],
    "false_dilemma": [
        "Either we close the park or crime takes over the town.",
        "You can back the merger or watch the company die.",
        "Either you love the anthem or you hate the country.",
    ],
}


@pytest.fixture
def three():
    """A taxonomy of the labels that `store` holds."""
    return Taxonomy(name="three", labels=tuple(map(load_taxonomy("general").label, EXAMPLES)))


@pytest.fixture
def store():
    """Three labels with three examples each, and nothing learned."""
    made = ExampleStore("mine")
    made.add(Example(text=text, label=label) for label in EXAMPLES for text in EXAMPLES[label])
    return made
