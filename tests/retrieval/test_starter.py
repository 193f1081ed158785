"""What the starter store holds, and `rhetograph store overlap`."""

import json
from collections import Counter
from statistics import median

import numpy as np
import pytest

from rhetograph.graphs import build
from rhetograph.retrieval import Definition, Example, ExampleStore, Guideline, Pattern
from rhetograph.retrieval.index import vectors
from rhetograph.retrieval.index.embedders import DEFAULT_EMBEDDER, encode
from rhetograph.retrieval.index.layers import MIDDLE_LAYERS
from rhetograph.retrieval.index.shipped import embed_sparingly
from rhetograph.retrieval.starter_vectors import starter_texts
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


@pytest.mark.parametrize("embedder", [MIDDLE_LAYERS, DEFAULT_EMBEDDER])
def test_the_shipped_vectors_cover_it(embedder, monkeypatch):
    cure = "Run python -m rhetograph.retrieval.starter_vectors"
    monkeypatch.setattr(vectors, "encode", lambda *_: pytest.fail(cure))
    texts = starter_texts()[embedder]
    assert len(embed_sparingly(texts, embedder)) == len(texts)


def test_its_first_search_embeds_only_the_text(monkeypatch):
    example = STARTER.records(Example)[0]
    asked, vector = [], embed_sparingly([example.text], DEFAULT_EMBEDDER)
    monkeypatch.setattr(vectors, "encode", lambda texts, _: asked.extend(texts) or vector)
    nearest = ExampleStore(embedder=DEFAULT_EMBEDDER).nearest("A stand-in for the first example")
    assert (nearest[0].record, asked) == (example, ["A stand-in for the first example"])


@pytest.mark.slow
@pytest.mark.parametrize("embedder", [MIDDLE_LAYERS, DEFAULT_EMBEDDER])
def test_the_shipped_vectors_are_the_encoders_own(embedder):
    texts = starter_texts()[embedder][::300]
    shipped, fresh = embed_sparingly(texts, embedder), encode(texts, embedder)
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
