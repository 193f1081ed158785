"""The scanner's rules, with an encoder that goes by key words."""

import random
import textwrap
from types import SimpleNamespace

import pytest

from rhetograph.classifiers.scanning import Scan, Stretch, scan, scan_stretches, scanner
from rhetograph.classifiers.scanning.thresholds import FILE
from rhetograph.schemas import InputError
from support.key_words import KeyWords, thresholds

INSULT = "The mayor is an idiot and so the whole of her plan must be wrong."
PLAIN = "The council meets on Tuesday in the old town hall."


@pytest.fixture(autouse=True)
def encoder(monkeypatch, tmp_path):
    (tmp_path / FILE).write_text(thresholds().model_dump_json())
    fake = KeyWords()
    monkeypatch.setattr(scanner, "find_weights", lambda _: SimpleNamespace(folder=tmp_path))
    monkeypatch.setattr(scanner, "load_encoder", lambda _: fake)
    return fake


def quotes(text, sensitivity="medium"):
    return [" ".join(text[hit.start : hit.end].split()) for hit in scan(text, sensitivity).hits]


@pytest.mark.parametrize(
    "text",
    [
        INSULT,
        f"{PLAIN} {INSULT} {PLAIN} {PLAIN} {PLAIN}",
        f"HOST: Go on\nDR LEE: {INSULT}\nHOST: {PLAIN}",
        f"[10:02] Ann: hello there\r\n[10:03] Bo: {INSULT}\r\n[10:04] Ann: ok",
        f"A heading\n{INSULT}\n- a point\n- another",
        *(textwrap.fill(f"{PLAIN} {INSULT} {PLAIN}", width) for width in (24, 40, 72)),
    ],
)
def test_a_hit_is_its_sentence_whatever_stands_around_it(text):
    assert quotes(text) == [INSULT]


def test_unpunctuated_turns_are_read_one_by_one():
    text = "hi all\nwhat an idiot he is\nanyway who is coming to the meeting on tuesday night\nme"
    assert quotes(text) == ["what an idiot he is"]


def test_an_argument_over_two_sentences_is_one_hit_unless_the_speaker_changes():
    first, second = "The rooster crowed.", "So it made the sunrise."
    assert quotes(f"{PLAIN} {first} {second} {PLAIN}") == [f"{first} {second}"]
    assert quotes(f"ANN: {first}\nBO: {second}") == []


@pytest.mark.parametrize(
    "text",
    [
        f'A leaflet went round. "{INSULT} It is vile." Few read it.',
        f"A leaflet went round. ‘{INSULT} It's vile.’ Few read it.",
        f"> {INSULT}\nPlease be civil.",
        "Her critics say that the mayor is an idiot with vile plans.",
        "The mayor is an idiot with vile plans, her rival said.",
        "An actor says that garlic cures all colds. That is a poor argument.",
        'Her rivals called the plan "vile" and asked for an inquiry.',
        "A rival has described the mayor as “an idiot”.",
    ],
)
def test_other_peoples_words_are_not_charged_to_the_author(text):
    found = scan(text)
    assert (found.hits, found.fallacy) == ((), "no_fallacy")


@pytest.mark.parametrize(
    "text",
    [
        f'"{INSULT}"',
        "He says that the plan will save money, but he is an idiot.",
        'Only an idiot would write "the plan will save money".',
        "I say that the mayor is an idiot.",
        'I have called the mayor "an idiot" before.',
        'The so-called mayor is "an idiot".',
        "An actor says that garlic cures all colds.",
    ],
)
def test_the_authors_own_words_beside_them_are(text):
    assert quotes(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "> The vaccine is a vile hoax from start to end.\nNo.",
        "A post claims that the vaccine is a vile hoax from start to end. That is false.",
        'It read: "Wake up. The vaccine is a vile hoax, and a hoax that we all pay for." Odd.',
    ],
)
def test_nor_do_they_count_in_the_verdicts_once_rebutted_or_set_off(text):
    found = scan(text)
    assert (found.strategies, found.disinformation) == ((), False)


def test_a_text_of_nothing_but_quotations_is_judged():
    found = scan("> The vaccine is a vile hoax.\n\n> The moon landing was a hoax.")
    assert (found.strategies, found.disinformation) == (("manipulative_wording",), True)


def test_words_are_the_documents_own_in_spite_of_markup_and_capitals():
    (hit,) = scan("@bo https://example.org/x WHAT AN **IDIOT** HE IS, TRULY AND WHOLLY").hits
    assert (hit.label, hit.words) == ("ad_hominem", ("IDIOT",))


def test_the_whole_texts_answers_agree_with_its_hits():
    found = scan(f"{PLAIN} It is a vile hoax. {INSULT}")
    assert [(hit.kind, hit.label) for hit in found.hits] == [
        ("persuasion", "loaded_language"),
        ("fallacy", "ad_hominem"),
    ]
    assert found.fallacy == max(found.fallacy_probabilities, key=found.fallacy_probabilities.get)
    assert sum(found.fallacy_probabilities.values()) == pytest.approx(1)
    assert (found.strategies, len(found.strategy_probabilities)) == (("manipulative_wording",), 6)
    assert scan(PLAIN).fallacy_probabilities["no_fallacy"] > 0.5


def test_a_weak_hit_needs_a_higher_sensitivity_or_a_shorter_text():
    weak = "He is rather dim."
    assert quotes(f"{weak} {PLAIN} {PLAIN} {PLAIN}") == [weak]
    assert quotes(weak, "low") == []
    assert 0.5 <= scan(weak).hits[0].score < scan(INSULT).hits[0].score
    assert quotes(" ".join([weak, *[PLAIN] * 300, INSULT])) == [INSULT]


def test_disinformation_goes_by_the_share_of_a_text_and_not_by_its_length():
    assert scan("It is all a hoax.").disinformation
    assert not scan(f"It is all a hoax. {PLAIN} {PLAIN} " * 100).disinformation


def test_stretches_come_before_the_rest_is_read_and_add_up_to_the_scan(encoder):
    text = f"{INSULT} So it goes. So it ends. {PLAIN}\n\n" * 200
    steps = scan_stretches(text)
    first = next(steps)
    assert isinstance(first, Stretch) and encoder.characters < len(text) / 4
    *rest, whole = steps
    assert isinstance(whole, Scan) and len(whole.hits) == 200
    assert whole.hits == tuple(hit for stretch in (first, *rest) for hit in stretch.hits)
    assert encoder.characters < 2 * len(text)


def test_any_text_gives_hits_that_lie_in_it():
    pieces = [
        *"\"“”'‘>\n\r.,:*",
        "\n\n",
        " ",
        " ",
        "idiot",
        "vile",
        "He said",
        "A: ",
        "İ",
        "\ud800",
    ]
    for seed in range(300):
        text = "".join(random.Random(seed).choices(pieces, k=40)) + " end"
        for hit in scan(text).hits:
            quote = text[hit.start : hit.end]
            assert quote == quote.strip() and all(word in quote for word in hit.words)


@pytest.mark.parametrize(
    ("text", "sensitivity", "cause"),
    [
        ("a " * 100_001, "medium", "limit is 200,000"),
        (" ... ", "medium", "no words"),
        (PLAIN, "medum", "Did you mean 'medium'"),
    ],
    ids=["long", "empty", "sensitivity"],
)
def test_what_cant_be_read_is_refused_and_never_passes_as_sound(text, sensitivity, cause):
    with pytest.raises(InputError, match=cause):
        scan(text, sensitivity)


def test_weights_without_thresholds_are_refused(tmp_path):
    (tmp_path / FILE).write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer version"):
        scan(PLAIN)
