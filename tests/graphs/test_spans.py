import pytest

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.schemas import SpansResult
from support import SMALL_MODEL
from support.fakes import conversation
from support.reviewer import ARTICLE, PLAIN, SPANS, fenced, reviewer, spans

LONG = "\n\n".join([PLAIN] * 200 + [ARTICLE])


def run(model, text=ARTICLE, **options):
    return build("persuasion_spans", model=model, **options).invoke({"text": text})


def naming(*pairs):
    findings = [{"quote": quote, "technique": technique} for quote, technique in pairs]
    return ScriptedModel(default={"findings": findings})


def test_each_technique_has_its_place_and_its_strategy(snapshot):
    result = run(reviewer(), transcript=True)
    (finding,) = SpansResult(**result).findings
    assert (result["label"], finding.label) == ("persuasion", "name_calling")
    assert ARTICLE[finding.start : finding.end] == finding.quote == "brainless parrot"
    assert [s["strategy"] for s in result["strategies"] if s["present"]] == ["attack_on_reputation"]
    snapshot("persuasion_spans", conversation(result))


def test_an_empty_list_is_no_persuasion():
    result = run(naming())
    assert (result["label"], result["findings"]) == ("no_persuasion", [])


def test_invented_quotes_and_techniques_are_left_out_with_a_warning():
    pairs = [("BUYS THIS TONIC", "appeal_to_popularity"), ("a cure", "Slogans"), ("shop", "Magic")]
    result = run(naming(*pairs))
    assert [finding["quote"] for finding in result["findings"]] == ["buys this tonic"]
    assert len(result["warnings"]) == 2


def test_nothing_but_invented_quotes_is_no_answer():
    result = run(naming(("a miracle cure", "Slogans")))
    assert (result["status"], result["label"]) == ("unparsed", None)


def test_a_long_text_is_read_in_parts():
    result = run(reviewer(), LONG)
    assert [finding["start"] for finding in result["findings"]] == [LONG.index("brainless")]
    assert result["usage"]["calls"] == 2


@pytest.mark.parametrize(("failing", "label"), [(False, "persuasion"), (True, None)])
def test_a_yes_needs_one_part_and_a_no_needs_all(failing, label):
    def reply(messages):
        fails = ("parrot" in fenced(messages, "text")) == failing
        return "I can't help with that." if fails else spans(messages)

    result = run(reviewer({SPANS: reply}), LONG)
    assert result["label"] == label
    assert any("No answer on characters" in warning for warning in result["warnings"])


@pytest.mark.slow
def test_a_real_model_is_never_quoted_for_words_that_are_not_there():
    options = {"detector": "fallacy_zero_shot", "screen": "off", "max_tokens": 40}
    result = build("check", model=SMALL_MODEL, **options).invoke({"text": ARTICLE})
    assert result["usage"]["calls"] >= 4
    assert all(gap["check"] != "fallacy" for gap in result["unchecked"])
    assert all(ARTICLE[f["start"] : f["end"]] == f["quote"] for f in result["findings"])
