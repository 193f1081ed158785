"""A fake encoder behind `check` and the encoder graphs, and texts that it knows."""

import pytest

from rhetograph.classifiers.scanning import scanner

from .key_words import KeyWords, thresholds

INSULT = "The mayor is an idiot and so the whole of her plan must be wrong."
LOADED = "It is a vile scheme from its first page to its last."
PLAIN = "The council meets on Tuesday in the old town hall."
TEXT = f"{PLAIN} {INSULT} {PLAIN}\n\n{LOADED}"


@pytest.fixture
def encoder(monkeypatch):
    fake = KeyWords()
    monkeypatch.delenv("RHETOGRAPH_MODEL")
    monkeypatch.setattr(scanner, "load_encoder", lambda _: fake)
    monkeypatch.setattr(scanner, "read_thresholds", lambda _: thresholds())
    return fake


def quotes(result):
    return [(each["label"], each["quote"]) for each in result["findings"]]
