from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rhetograph.nodes.persuasion.overlaps import merge_findings
from rhetograph.readers.text.passages import (
    PASSAGE_CHARACTERS,
    parts,
    passages,
    sentences,
    surroundings,
)
from rhetograph.readers.text.quotes import find_quote, place_quotes
from rhetograph.schemas.check import Finding

BITS = [
    "Tax ",
    "is high",
    ". ",
    "!” ",
    "\n",
    "\r\n\r\n",
    "\n- ",
    "😀",
    "İß",
    "Dr. ",
    "x" * 300,
    " ",
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=60).map("".join)
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def quoted(text, spans):
    return [text[start:end] for start, end in spans]


@seeded
@given(TEXTS, st.integers(50, 2000))
def test_passages_and_parts_hold_every_word_once_and_keep_to_their_size(text, size):
    for spans, most in ((passages(text), PASSAGE_CHARACTERS), (parts(text, size), size)):
        assert "".join("".join(quoted(text, spans)).split()) == "".join(text.split())
        assert all(0 < end - start <= most for start, end in spans)
        assert all(one[1] <= other[0] for one, other in pairwise(spans))


def test_a_sentence_does_not_end_at_an_abbreviation_or_a_wrapped_line():
    text = 'Dr. Ames of the U.S. Navy paid 3.5\nmillion. "Why?" Nobody knows.'
    assert quoted(text, sentences(text, (0, len(text)))) == [
        "Dr. Ames of the U.S. Navy paid 3.5\nmillion.",
        '"Why?"',
        "Nobody knows.",
    ]


def test_surroundings_are_whole_sentences():
    text = "A long first sentence. Second.\n\nTarget. Fourth. A long last sentence."
    (target,) = find_quote(text, "Target.")
    assert quoted(text, [surroundings(text, target, 16)]) == ["Second.\n\nTarget. Fourth."]
    assert surroundings(text, target, 99) == (0, len(text))


TEXT = "İ said: they’re a  gang of\ncrooks, and the whole town will pay for their greed. Start art."


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("the whole town", ["the whole town"]),
        ('"They\'re a gang of crooks."', ["they’re a  gang of\ncrooks"]),
        ("the whole town ... their greed", ["the whole town will pay for their greed"]),
        ("the whole town will pay for there greed", ["the whole town will pay for their greed"]),
        ("the mayor is a thief and a liar", []),
        ("tart", []),
        ("...", []),
    ],
)
def test_a_quote_is_found_despite_slips_but_never_invented(quote, found):
    assert quoted(TEXT, find_quote(TEXT, quote)) == found


def test_a_repeated_quote_gets_its_own_place():
    text = "Shame! We will not be moved. Shame! We will not be moved."
    quotes = [("a", "Shame"), ("b", "Shame"), ("a", "Shame"), ("c", "We will not be moved")]
    assert place_quotes(text, quotes) == [[(0, 5)], [(0, 5)], [(29, 34)], [(7, 27), (36, 56)]]


def test_overlaps_of_one_label_merge_and_keep_the_surest_reason():
    text = "One two. Three four. One two.\n\nFive."

    def finding(label, start, end, confidence=0.5):
        place = {"start": start, "end": end, "quote": text[start:end]}
        about = {"label": label, "name": label, "explanation": str(confidence)}
        return Finding(kind="fallacy", confidence=confidence, **place, **about)

    spans = [("a", 31, 36), ("a", 4, 14, 0.9), ("a", 0, 8), ("a", 15, 20), ("a", 21, 29)]
    merged = merge_findings(text, [finding(*span) for span in [*spans, ("b", 0, 3)]])
    assert [(one.label, one.quote, one.explanation) for one in merged] == [
        ("a", "One two. Three four.", "0.9"),
        ("b", "One", "0.5"),
        ("a", "One two.", "0.5"),
        ("a", "Five.", "0.5"),
    ]
