"""Stand-ins for the models of `claims` and `verify`, and pages to give them."""

import re
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document

from rhetograph.classifiers import pairs
from rhetograph.graphs import build
from rhetograph.nodes.claims import finding
from rhetograph.retrieval import Library
from rhetograph.retrieval.index.words import keywords

TRUE = "The Tarn Bridge is 900 metres long."
FALSE = "The Tarn Bridge is 700 metres long."


def _shared(claim, text):
    wanted = {word.lower() for word in keywords(claim)}
    return len(wanted & set(re.findall(r"\w+", text.lower()))) / max(len(wanted), 1)


def _by_numbers(premise, statement):
    if _shared(statement, premise) < 0.6:
        return pairs.Entailment(0.01, 0.02)
    same = set(re.findall(r"\d+", statement)) <= set(re.findall(r"\d+", premise))
    return pairs.Entailment(0.99, 0.0) if same else pairs.Entailment(0.0, 0.99)


def _with_a_digit(sentences):
    chances = (0.9 if re.search(r"\d", each) else 0.1 for each in sentences)
    return [SimpleNamespace(probabilities={"labels": {"claim": chance}}) for chance in chances]


@pytest.fixture
def judges(monkeypatch):
    """A claim has a digit, shared words are relevant, and other numbers refute.

    A test may replace `read`. `asked` holds every premise that was weighed.
    """
    fake = SimpleNamespace(read=_by_numbers, asked=[])

    def entailment(asked):
        fake.asked += [premise for premise, _ in asked]
        return [fake.read(*pair) for pair in asked]

    monkeypatch.delenv("RHETOGRAPH_MODEL")
    monkeypatch.setattr(pairs, "entailment", entailment)
    monkeypatch.setattr(
        pairs, "relevance", lambda claim, texts: [16 * _shared(claim, t) - 6 for t in texts]
    )
    monkeypatch.setattr(finding, "load_encoder", lambda _: SimpleNamespace(read=_with_a_digit))
    return fake


@pytest.fixture
def gullible(judges):
    """Judges that take everything for support, so that only code can refuse."""
    judges.read = lambda premise, statement: pairs.Entailment(0.99, 0.0)
    return judges


@pytest.fixture
def town(tmp_path):
    """The file behind the library `town`, which says TRUE."""
    file = tmp_path / "survey.md"
    file.write_text(f"---\ntitle: The survey\ndate: 2024-05-01\n---\n\n{TRUE}\n\nOwls hunt.\n")
    Library("town").add(file)
    return file


def pages(*texts, **about):
    """A source that returns these texts, as page-1 and onward."""
    found = [Document(x, metadata={"source": f"page-{n}"} | about) for n, x in enumerate(texts, 1)]
    return lambda query: found


def verify(claim, *texts, **options):
    """The verdict on these pages. Every quote is checked against them."""
    result = build("verify", sources=[pages(*texts)], **options).invoke({"text": claim})
    for each in result["citations"]:
        assert each["quote"] in texts[int(each["source"].removeprefix("page-")) - 1]
    return result
