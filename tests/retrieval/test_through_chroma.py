"""Chroma supplies whatever a graph shows of a store, and plain scoring leaves it closed."""

import json
import subprocess
import sys

import pytest

from rhetograph.graphs import build, catalogue
from rhetograph.retrieval import Definition, Example, ExampleStore, Guideline, Pattern
from rhetograph.retrieval.index import vectors
from support.fakes import obliging

TEXT = "The whole town drinks this tea, so it must be good."
# The assistant reaches a store only through other graphs.
NAMES = [
    name
    for name, scheme in catalogue.items()
    if "store" in scheme.options.model_fields and name != "assistant"
]
OPTIONS = {
    "fallacy_store": {"explain": True},
    "check": {"checks": ["fallacy"], "detector": "fallacy_fused", "taxonomy": "general"},
}
INPUTS = {"learn_patterns": {}, "stance_dynamic": {"text": TEXT, "topic": "tea"}}


@pytest.fixture
def supplied(monkeypatch):
    """The ids that Chroma has answered with."""
    from chromadb.api.models.Collection import Collection

    ids = set()

    def watch(method, ids_in):
        def watched(*arguments, **keywords):
            answer = method(*arguments, **keywords)
            ids.update(ids_in(answer))
            return answer

        monkeypatch.setattr(Collection, method.__name__, watched)

    watch(Collection.get, lambda answer: answer["ids"])
    watch(Collection.query, lambda answer: answer["ids"][0])
    return ids


@pytest.fixture
def taught(store):
    """`store`, with lessons and stances too."""
    for label in ("ad_hominem", "ad_populum", "false_dilemma"):
        kinds = (Pattern, Definition, Guideline)
        store.add(kind(label=label, text=f"The {kind.__name__} of {label}.") for kind in kinds)
    stances = {"for": "It calms the nerves.", "against": "It stains the teeth."}
    store.add(Example(text=text, label=label, topic="tea") for label, text in stances.items())
    return store


def shown_by(name, store, **options):
    """The ids of the stored records whose words reach a prompt or the result."""
    model = obliging()
    graph = build(name, model=model, example_store=store, **options | OPTIONS.get(name, {}))
    result = graph.invoke(INPUTS.get(name, {"text": TEXT}))
    said = [message.text for call in model.calls for message in call]
    seen = "\n".join([*said, json.dumps(result, ensure_ascii=False)])
    return {record.id for record in store.records() if record.text in seen}


@pytest.mark.parametrize("name", NAMES)
def test_a_graph_shows_only_what_chroma_supplied(name, taught, three, supplied):
    shown = shown_by(name, taught, **({} if name == "stance_dynamic" else {"taxonomy": three}))
    assert shown
    assert shown <= supplied


def test_that_holds_for_the_default_graph_on_the_starter_store(supplied):
    starter = ExampleStore()
    shown = shown_by("fallacy_fused", starter)
    assert {type(r) for r in starter.records() if r.id in shown} >= {Example, Pattern}
    assert shown <= supplied


def test_listing_embeds_nothing_and_keeps_the_order_of_the_file(taught, monkeypatch):
    monkeypatch.setattr(vectors, "encode", lambda *_: pytest.fail("embedded"))
    taught.by_label(Pattern)
    labels = ["tu_quoque", "ad_hominem", "for"] * 9
    added = [Pattern(label=label, text=f"Form {at}") for at, label in enumerate(labels)]
    taught.add(added)
    listed = taught.by_label(Pattern, "logic")
    assert list(listed) == ["ad_hominem", "ad_populum", "false_dilemma"]
    assert listed["ad_hominem"][1:] == [pattern for pattern in added if pattern.label != "for"]
    assert sum(map(len, taught.by_label(Example).values())) == 11


SCORING = """
import sys
from rhetograph.graphs import build
text = {"text": "Everyone I know buys it, so it must work."}
assert build("fallacy_store").invoke(text)["label"] == "ad_populum"
assert build("check", quick=True, store="starter").invoke(text)["status"] == "ok"
assert "chromadb" not in sys.modules
"""


@pytest.mark.slow
def test_plain_scoring_does_not_import_chroma(home):
    subprocess.run([sys.executable, "-c", SCORING], check=True)
    assert not (home / "cache" / "indexes").exists()
