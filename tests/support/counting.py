"""A fake fact checker for claims about how many shops a street has."""

import re

from langchain_core.documents import Document

REPORT = Document("Mill Street has 41 shops.", metadata={"source": "Council report"})


def tagged(messages, tag):
    return messages[-1].text.rpartition(f"<{tag}>\n")[2].partition(f"\n</{tag}>")[0]


def _find(messages):
    found = re.findall(r"\w+ Street has \d+ shops\.", tagged(messages, "text"))
    return {"claims": [{"quote": each, "claim": each} for each in found]}


def _weigh(messages):
    claim, evidence = tagged(messages, "claim"), tagged(messages, "evidence")
    if claim.split(" has ")[0] + " has" not in evidence:
        return "Neither"
    return "Supports" if claim in evidence else "Refutes"


CHECKER = {"List every claim of fact": _find, "Take the evidence below as true": _weigh}


def council(query):
    return [REPORT]


def by_shared_words(monkeypatch):
    """In place of the relevance encoder."""

    def relevance(claim, passages):
        return [3.0 * len({*claim.split()} & {*each.split()}) - 6 for each in passages]

    monkeypatch.setattr("rhetograph.classifiers.pairs.relevance", relevance)
