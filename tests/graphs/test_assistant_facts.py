"""Code writes the assistant's verdicts, and the model's words can't overrule them."""

import json

import pytest
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage

from rhetograph.schemas import InputError
from support.chatting import FACTS, PASTED, TRIAL, Caller, Shelf, answer, calling, router, talk
from support.counting import CHECKER, by_shared_words, council
from support.reviewer import PLAIN

WRONG = "Mill Street has 90 shops."
REFUTED = "Refuted. 1 source refutes it."
CITED = "Refutes: “Mill Street has 41 shops.” (Council report)"
YES = "Quite so, as everybody knows."
LEFT_OUT = "I left out a remark"


@pytest.fixture(autouse=True)
def _relevance(monkeypatch):
    by_shared_words(monkeypatch)


def after(call, says):
    """A model that makes this call, and then says that."""
    return router(
        lambda m: says if isinstance(m[-1], ToolMessage) else call, kind=Caller, analyses=CHECKER
    )


def assert_only_kept(said, kept):
    assert said.split("\n\n")[:2] == [
        " ".join(kept),
        f"{LEFT_OUT} that the analysis doesn't support.",
    ]


@pytest.mark.parametrize(
    "model",
    [
        lambda: router(YES, analyses=CHECKER),
        lambda: router(YES, kind=Caller, analyses=CHECKER),
        lambda: after(calling("verify_claim", text=WRONG), YES),
    ],
    ids=["routed", "calls nothing", "calls"],
)
@pytest.mark.parametrize("question", [f"Is it true that {WRONG[:-1]}?", f"Is this true? {WRONG}"])
def test_a_question_of_fact_gets_the_verdict_and_its_source(model, question):
    said = answer(model(), question, sources=[council])
    assert said == f"Claim: “{WRONG}”\n\n{REFUTED}\n\n{CITED}"


def test_doubt_gets_the_same_verdict_and_no_new_search():
    questions = (f"{WRONG[:-1]}, right?", "Thanks!", "Are you sure?")
    result = talk(router(YES, analyses=CHECKER), *questions, sources=[council])
    assert result["messages"][-1].text == result["messages"][3].text
    assert (REFUTED in result["messages"][-1].text, result["usage"]["calls"]) == (True, 0)


@pytest.mark.parametrize(
    ("worded", "checked"),
    [(WRONG, True), ("Mill Street has 41 shops.", False), ("Mill Street has shops.", False)],
)
def test_a_model_may_word_the_claim_but_not_change_it(worded, checked):
    model = router(YES, analyses={"as one statement": {"claim": worded}} | CHECKER)
    said = answer(model, "Does Mill Street have 90 shops?", sources=[council])
    assert (REFUTED in said, "Give me the claim" in said) == (checked, not checked)


def test_the_claims_of_a_text_are_verified_beside_its_reasoning():
    model = router(YES, analyses=CHECKER)
    said = answer(model, f"{PASTED} {WRONG}", sources=[council])
    assert said.startswith("1. Ad populum")
    assert f"Claim: “{WRONG}” {REFUTED}\n{CITED}" in said
    assert "not the facts" not in said


def test_a_library_is_named_as_evidence(cli, tmp_path):
    (tmp_path / "report.txt").write_text("Mill Street has 41 shops.")
    assert cli("library", "add", "town", tmp_path / "report.txt").code == 0
    question = f"Is it true that {WRONG[:-1]}?"
    assert REFUTED in answer(router(YES, analyses=CHECKER), question, evidence=["town"])
    with pytest.raises(InputError, match="twon"):
        answer(router(), "Hello!", evidence=["twon"])


def down(query: str) -> str:
    """Search an index that is down."""
    raise ConnectionError


def test_evidence_that_failed_gives_no_verdict():
    said = answer(router(YES), f"Is it true that {WRONG[:-1]}?", sources=[down])
    assert "No verdict. Down could not be searched." in said


@pytest.mark.parametrize(
    "question",
    [
        "Is it true that the tonic works?",
        "Does the tonic work?",
        "Can you tell me whether the tonic works?",
        "True or false: the tonic works.",
        "I heard that the tonic works. Is that right?",
    ],
)
def test_without_evidence_it_says_so(question):
    said = answer(router(YES, kind=Caller), question)
    assert ("I have no evidence to search" in said, YES in said) == (True, False)


@pytest.mark.parametrize(
    ("tool", "outcome"),
    [(Shelf(), TRIAL), (Shelf(documents=[]), "found nothing"), (down, "search failed")],
)
@pytest.mark.parametrize("question", ["Is it true?", "I hear that the tonic works."])
def test_a_model_gives_no_verdict_on_what_it_searched(tool, outcome, question):
    call = calling("down" if tool is down else "search", query="tonic")
    said = answer(after(call, YES), question, tools=[tool])
    assert said.startswith("I can't tell you whether that is true.")
    assert (outcome in said, YES in said) == (True, False)


def test_a_retelling_keeps_to_its_source():
    source = "A trial of 900 people found that the tonic does not cure flu. It lasted a year."
    kept = ["The trial had 900 people.", 'It says "It lasted a year".', "It was long."]
    dropped = [
        "The trial had 9,000 people.",
        "It had nine thousand people.",
        "It ran for 3 years.",
        'It says "the tonic does … cure flu".',
        'It speaks of a way to "cure flu".',
        'It says "cure flu ... a trial of 900".',
        'The report says "the tonic helped 9,000 people".',
        "Yes, the tonic helps.",
        "The claim is true.",
        "That confirms what you heard.",
    ]
    model = after(calling("search", query="tonic"), " ".join([*dropped, *kept]))
    question = "Who found that the tonic helped 9,000 people?"
    assert_only_kept(answer(model, question, tools=[Shelf(documents=[Document(source)])]), kept)


def test_nothing_is_quoted_or_called_true_from_memory():
    kept = ["I judge reasoning.", "Popularity doesn't mean that a claim is true."]
    dropped = ['A study says "tonics cure every cold".', "What they say of tonics is true."]
    assert_only_kept(answer(router(" ".join([*dropped, *kept])), "Tell me about tonics."), kept)


def test_a_finding_is_not_denied():
    kept = [
        "It leans on ad populum.",
        "It is not only name calling.",
        "It assumes that it is true.",
    ]
    dropped = [
        "There is no ad populum here.",
        "I don't see any name-calling.",
        "The bandwagon fallacy is not present.",
        "It contains no logical fallacies.",
        "The reasoning is sound.",
        "You can trust it.",
        "It was bought by 9,000 people.",
    ]
    assert_only_kept(answer(router(" ".join([*dropped, *kept])), PASTED), kept)


def test_a_quote_is_looked_up_in_a_text_that_repeats_itself():
    model = router('It says "so … so … so … so … so … zebra". It is dull.')
    assert_only_kept(answer(model, f"Can I trust this?\n{'so we go ' * 80}"), ["It is dull."])


def test_a_clean_text_is_not_faulted():
    model = router("It is full of fallacies. It has no fallacies.")
    assert_only_kept(answer(model, f"Can I trust this?\n{PLAIN}"), ["It has no fallacies."])


@pytest.mark.parametrize(
    "deciding", ["Verdict: false.", "Our rating\n\nPants on fire", "The tonic does not cure flu."]
)
def test_a_long_fact_check_shows_the_sentence_that_decides(deciding):
    filler = "Readers wrote to us from all over the county. " * 30
    page = Document(f"The tonic cures flu, says a post. {filler}\n\n{deciding}\n\n{filler}")
    said = answer(router(**FACTS), "Is it true?", tools=[Shelf(documents=[page])])
    assert " ".join(deciding.split()) in said
    assert len(said) < 700


def test_only_a_search_that_bears_on_the_claim_is_a_source():
    def open_ticket(title: str) -> str:
        """Open a support ticket."""
        return f"Opened {title}: https://intranet.example/tickets/4"

    def staff(name: str) -> str:
        """Look up a colleague."""
        return "Ann is at desk 4: https://intranet.example/ann"

    def news(query: str) -> str:
        """Search the news."""
        return json.dumps([{"title": "Trial", "url": "https://news.example/t", "content": TRIAL}])

    tools = [open_ticket, staff, news]
    result = talk(router(**FACTS), "Is it true?", tools=tools)
    assert result["messages"][-1].text.endswith(f"up:\n- Trial, https://news.example/t: “{TRIAL}”")
    assert [each.name for each in result["messages"] if each.type == "tool"] == ["staff", "news"]
    model = after(calling("open_ticket", title="tonic"), "I opened a ticket.")
    assert answer(model, "Open a ticket!", tools=tools) == "I opened a ticket."


def test_a_host_without_evidence_keeps_a_verify_claim_of_its_own():
    def verify_claim(claim: str) -> str:
        """Check a claim in our archive."""
        return TRIAL

    assert TRIAL in answer(router(**FACTS), "Is it true?", tools=[verify_claim])


@pytest.mark.parametrize("request_", ["Please drop the second finding.", "That one seems unfair."])
def test_it_never_says_that_it_removed_a_finding(request_):
    said = talk(router("I have removed it."), PASTED, request_)["messages"][-1].text
    assert "have removed" not in said
    assert ("I can't remove" in said) == ("drop" in request_)
