import json

import pytest

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel

DRAFT = 'Perhaps {"label": "False Dilemma"}.'


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<thought>", "</thought>"),
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
    ],
)
def test_thinking_is_never_the_label(opens, closes):
    def label(reply):
        graph = build("fallacy_zero_shot", model=ScriptedModel(default=reply))
        return graph.invoke({"text": "It is shut, so we wait."})["label"]

    assert label(f"{opens}{DRAFT}{closes}No Fallacy") == "no_fallacy"
    assert label(f"{DRAFT}{closes}No Fallacy") == "no_fallacy"
    assert label(f"{opens}{DRAFT}") is None


def found(text, reply):
    graph = build("persuasion_spans", model=ScriptedModel(default=json.dumps(reply)))
    result = graph.invoke({"text": text})
    return result["status"], [each["quote"] for each in result["findings"]]


def item(quote):
    return {"quote": quote, "technique": "Loaded Language"}


def test_a_bare_list_or_a_bad_item_loses_nothing():
    text, good = "A vile plan by sly men.", [item("vile plan"), item("sly men")]
    for reply in (good, {"findings": [item(None), *good, "?"]}):
        assert found(text, reply) == ("ok", ["vile plan", "sly men"])
    assert found(text, []) == ("ok", [])
    assert found(text, {"findings": [item(None)]}) == ("unparsed", [])


SENTENCE = "The men who run the old mill are {} and have been so for years."


@pytest.mark.parametrize(
    ("text", "quote", "wanted"),
    [
        (
            "A [vile](http://a.example/b) _plan_ now.",
            "vile plan now",
            "vile](http://a.example/b) _plan_ now",
        ),
        ("彼らは恐ろしい嘘つきです。", "恐ろしい嘘つき", "恐ろしい嘘つき"),
        (
            SENTENCE.format("scoundrels"),
            SENTENCE.format("scoundrals"),
            SENTENCE.format("scoundrels")[:-1],
        ),
        (SENTENCE.format("not crooks"), SENTENCE.format("crooks"), None),
        (SENTENCE.format("not crooks"), "The men … crooks", None),
        (SENTENCE.format("honest"), SENTENCE.format("dishonest"), None),
    ],
)
def test_a_quote_is_found_unless_its_meaning_differs(text, quote, wanted):
    assert found(text, {"findings": [item(quote)]})[1] == ([wanted] if wanted else [])
