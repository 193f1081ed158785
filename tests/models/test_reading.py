"""The reply reader, as a graph's caller meets it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from support import DATA

TEXT = {"text": "Everyone buys it.", "topic": "buying it"}


def label_for(reply, name="fallacy_zero_shot", **options):
    return build(name, model=ScriptedModel(default=reply), **options).invoke(TEXT)["label"]


@pytest.mark.parametrize(
    "reply",
    [
        "straw_man",
        "Straw Man.",
        "**STRAWMAN**",
        "(4) straw-man fallacy",
        '"A straw man"',
        '{"label": "Straw man"}',
        '{"Fallacy": "straw man"}',
        '{"label": ["straw_man"]}',
        '```json\n{"label": "straw_man",}\n```',
        "{'label': 'straw man', 'explanation': 'Not ad hominem'",
        "{label: straw man}",
        'Here you go: {"explanation": "It is ad hominem at first", "label": "straw_man"} Bye!',
        '<think>Answer: ad hominem {"label": "ad_hominem"}</think>Straw man',
        "Ad hominem, surely.</think>\n\nstraw man",
        "Straw man, because it is like a red herring but distorts the claim.",
        "Straw man. The speaker also flirts with ad hominem.",
        "Straw man: it isn't ad hominem.",
        "This is not ad hominem but a straw man.",
        "It isn't ad hominem, red herring or tu quoque; it is a straw man.",
        "No, this is a straw man.",
        'The sentence "Stop the ad hominem! Now." is a "straw man".',
        "The text commits a straw man rather than a red herring.",
        "It looks like a red herring at first.\nFinal answer: **Straw man**",
        "The claim is distorted. Therefore it is a straw man.",
        "The reply twists what was said.\n\nStraw man",
        "Ad hominem? No. The answer is straw man.",
    ],
)
def test_it_finds_the_answer(reply):
    assert label_for(reply) == "straw_man"


@pytest.mark.parametrize(
    "reply",
    [
        "This is not a straw man.",
        "It isn't ad hominem.",
        "Not ad hominem",
        "not_ad_hominem",
        "I don't think that this is ad hominem, or a straw man.",
        "There is no ad hominem here.",
        "Ad hominem is not present.",
        "Ad hominem: no",
        "Ad hominem doesn't apply.",
        "It is anything but a straw man.",
        "Straw man or red herring",
        "Straw man, red herring",
        "It is both a straw man and a red herring.",
        "1. Ad hominem\n2. Straw man\n3. Red herring",
        "Is it a straw man?",
        "It might be a straw man.",
        "Strawmanship",
        'The sentence "That is a straw man, my friend" is a complaint.',
        "Nonetheless, hard to say.",
        "Hard to say, because a straw man needs an opponent.",
        "I'm unsure. The author once complained about a straw man.",
        '{"label": "banana", "explanation": "It is a straw man."}',
        '{"label": null, "explanation": "Straw man"}',
        '{"label": "not a straw man"}',
        '{"explanation": "This is a straw man."}',
        '{"label": ["straw_man", "red_herring"]}',
        '{"label": "straw_man"} {"label": "red_herring"}',
        '{"label": "straw',
        "<think>It is a straw man",
        "Answer: unclear\nThis is a straw man at times.",
    ],
)
def test_it_never_guesses(reply):
    assert label_for(reply) is None


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("No fallacy.", "no_fallacy"),
        ("There is no fallacy here, not even a straw man.", "no_fallacy"),
        ("None", "no_fallacy"),
        ("It is not a fallacious argument.", "no_fallacy"),
        ("Bandwagon", "ad_populum"),
    ],
)
def test_it_knows_aliases_and_negative_labels(reply, label):
    assert label_for(reply) == label


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("For", "for"),
        ("A", "against"),
        ("N.", "no_argument"),
        ("Against, for the reasons given.", "against"),
        ("The text argues against it.", "against"),
        ("The stance is: against", "against"),
        ("Therefore", None),
        ("For example, it is unclear.", None),
        ("A hard one.", None),
        ("N/A", None),
        ("Not against", None),
        ("For or against", None),
        ("Thanks for asking.", None),
    ],
)
def test_short_words_count_only_as_the_answer(reply, label):
    assert label_for(reply, "stance_direct") == label


@pytest.mark.parametrize(
    ("method", "reply", "label"),
    [
        ("van", "Yes, it does.", "disinformation"),
        ("van", "No. It is not disinformation.", "not_flagged"),
        ("van", "This is not disinformation.", "not_flagged"),
        ("van", "No idea.", None),
        ("van", "No, I can't help with that.", None),
        ("van", "True", None),
        ("def_spec", "True", "not_flagged"),
        ("def_spec", '{"label": false}', "disinformation"),
        ("def_spec", "disinformation", "disinformation"),
    ],
)
def test_polarity(method, reply, label):
    assert label_for(reply, "disinformation_direct", method=method) == label


@pytest.mark.parametrize(
    ("reply", "certainty"),
    [
        ("85", 0.85),
        ("I'm about 85% sure, for 2 reasons.", 0.85),
        ("0.85", 0.85),
        ("On a scale of 0 to 100: 85.", 0.85),
        ("85/100", 0.85),
        ("8 out of 10", 0.8),
        ("<think>50?</think>100", 1),
        ("0", 0),
        ("Very sure.", None),
        ("150", None),
        ("70-80%", None),
        ("I am not 100% sure.", None),
    ],
)
def test_stated_certainty(reply, certainty):
    model = ScriptedModel({"How certain": reply}, default="straw_man")
    result = build("fallacy_zero_shot", model=model, ask_certainty=True).invoke(TEXT)
    assert result["label"] == "straw_man"
    assert result["confidence"] == (None if certainty is None else pytest.approx(certainty))
    assert bool(result["warnings"]) == (certainty is None)


@pytest.mark.parametrize(("second", "label"), [("straw_man", "straw_man"), ("Still unsure.", None)])
def test_it_asks_again_once(second, label):
    model = ScriptedModel({"couldn't read": second}, default="Hmm.")
    result = build("fallacy_zero_shot", model=model).invoke(TEXT)
    assert (result["label"], result["usage"]["calls"], len(model.calls)) == (label, 2, 2)


@given(st.text(alphabet="{}[]\":,\\' \nlabe<>think/01", max_size=60))
def test_noise_is_never_a_label(noise):
    assert label_for(noise) is None


@pytest.mark.skipif(not (DATA / "llm_replies").is_dir(), reason="needs the benchmark data")
def test_recorded_replies_that_deny_a_fallacy_get_none():
    lines = (DATA / "llm_replies" / "gpt-3.5_level_2_results.jsonl").read_text().splitlines()
    replies = {reply for line in lines for reply in json.loads(line)["prediction"].values()}
    denials = [reply for reply in replies if "not part of a fallacious" in reply.lower()[:60]]
    assert denials
    assert {label_for(reply, taxonomy="mafalda") for reply in denials} - {None} == {"no_fallacy"}
