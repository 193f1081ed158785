"""What the starter store holds, and `rhetograph store overlap`."""

import json
from collections import Counter
from statistics import median

import numpy as np
import pytest

from rhetograph.graphs import build
from rhetograph.retrieval import Definition, Example, ExampleStore, Guideline, Pattern
from rhetograph.retrieval.index.embedders import encode
from rhetograph.retrieval.index.layers import MIDDLE_LAYERS
from rhetograph.retrieval.starter_vectors import embed_sparingly, starter_texts
from rhetograph.retrieval.store.records import wording
from rhetograph.schemas.taxonomy import load_taxonomy

STARTER = ExampleStore()
FALLACIES = {*load_taxonomy("general").ids, *load_taxonomy("logic").ids} - {"no_fallacy"}


def test_every_fallacy_has_examples_patterns_a_definition_and_guidelines():
    kinds = [STARTER.by_label(kind) for kind in (Example, Pattern, Definition, Guideline)]
    for label in FALLACIES:
        examples, patterns, definitions, guidelines = (kind[label] for kind in kinds)
        assert len(examples) >= 40
        assert all(example.explanation for example in examples)
        assert 3 <= len(patterns) <= 6
        assert len(definitions) == len(guidelines) == 1


def test_examples_are_distinct_credited_and_enough():
    examples = STARTER.records(Example)
    assert len({wording(example.text) for example in examples}) == len(examples)
    assert {example.source for example in examples} == {"model-written, model-labelled"}
    counts = Counter("stance" if example.topic else example.label for example in examples)
    assert counts["no_fallacy"] >= 800
    assert counts["stance"] >= 60


def test_length_does_not_give_the_label_away():
    groups = STARTER.by_label(Example, "general").values()
    lengths = [median(len(example.text.split()) for example in group) for group in groups]
    assert max(lengths) < 1.25 * min(lengths)


def test_it_is_the_default_and_never_called_calibrated():
    result = build("fallacy_store").invoke({"text": "Everyone I know buys it, so it must work."})
    assert (result["label"], result["confidence_source"]) == ("ad_populum", "logprobs")
    assert all(share > 0 for share in result["probabilities"].values())


def test_the_shipped_vectors_cover_it(home):
    texts = starter_texts()
    assert len(embed_sparingly(texts, MIDDLE_LAYERS)) == len(texts)
    assert not list(home.rglob("*.sqlite3")), "Run python -m rhetograph.retrieval.starter_vectors"


@pytest.mark.slow
def test_the_shipped_vectors_are_the_encoders_own():
    texts = starter_texts()[::300]
    shipped, fresh = embed_sparingly(texts, MIDDLE_LAYERS), encode(texts, MIDDLE_LAYERS)
    np.testing.assert_allclose(shipped, fresh, rtol=1e-3, atol=1e-4)


def test_overlap_finds_a_reworded_row(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("RHETOGRAPH_DATA", str(tmp_path))
    assert "No benchmark" in cli("store", "overlap", "starter").err
    example = max(STARTER.records(Example), key=lambda example: len(example.text))
    (tmp_path / "covid").mkdir()
    rows = [
        {"text": f"Well, {example.text.upper()}", "label": ["No Fallacy"], "claim_type": "post"}
    ]
    (tmp_path / "covid" / "test.json").write_text(json.dumps(rows))
    found = json.loads(cli("store", "overlap", "starter", "--json").out)
    assert [(each["dataset"], each["examples"]) for each in found["splits"]] == [
        ("covid", [example.id])
    ]
    assert "logic" in found["not_checked"]
