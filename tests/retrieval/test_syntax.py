import sys

import numpy as np
import pytest

from rhetograph.graphs import build
from rhetograph.retrieval import Example, ExampleStore
from rhetograph.retrieval.index.syntax import PARSER, SyntaxGraph, load_parser
from rhetograph.schemas import InputError
from support.fakes import obliging


def test_texts_are_near_by_their_trees_whatever_their_content_words():
    import spacy
    from spacy.tokens import Doc

    class Parser:
        def pipe(self, texts):
            for *words, last in map(str.split, texts):
                tree = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", last]}
                yield Doc(spacy.blank("en").vocab, words, pos=["NOUN", "VERB", "NOUN"], **tree)

    def states(words):
        return np.stack([np.sin(np.arange(1, 65) * sum(word.encode())) for word in words])

    graph = SyntaxGraph(Parser(), lambda texts: list(map(states, texts)))
    texts = ["Cats chase mice dobj", "Mills grind corn dobj", "Cats chase mice npadvmod"]
    first, same_tree, same_words = graph.embed_documents(texts)
    assert np.allclose(first, same_tree) and not np.allclose(first, same_words)


def test_a_missing_parser_is_named_with_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r"rhetograph\[syntax\]"):
        load_parser()


@pytest.mark.slow
def test_it_retrieves_the_same_grammar_before_the_same_topic():
    pytest.importorskip(PARSER)
    choice, question = "Either the mill closes or the river dies.", "Why has nobody poured the tea?"
    store = ExampleStore("forms")
    texts = (choice, question, "word " * 2000, "🙂")
    store.add(Example(text=text, label="false_dilemma") for text in texts)
    graph = build("fallacy_dynamic", model=obliging(), example_store=store, retriever="syntax")
    for text, nearest in [
        ("Either the tea is poured or the guests leave.", choice),
        ("Why has the mill polluted the river?", question),
    ]:
        assert [example["text"] for example in graph.invoke({"text": text})["examples"]] == [
            nearest
        ]
