import asyncio
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.nodes.stance.rules import is_tied, winner
from rhetograph.schemas.results import Vote
from support.fakes import fill, obliging

INPUT = {"text": "They save money.", "topic": "school uniforms", "thesis": "Uniforms are good."}
LABELS = ["for", "against", "no_argument"]


def voter(*ballots):
    """A model that answers p1 to p4 with these (reply, certainty) pairs."""

    def reply(messages):
        asked = messages[1].text
        index = (
            1 if "<thesis>" in asked else 2 if "debate" in asked else 3 if "letter" in asked else 0
        )
        return ballots[index]["How certain" in messages[-1].text]

    return ScriptedModel(default=reply)


def elect(model, **options):
    return build("stance_vote", model=model, **options).invoke(INPUT)


@pytest.mark.parametrize("asynchronously", [False, True])
@pytest.mark.parametrize(("name", "width"), [("stance_vote", 12), ("persuasion_per_strategy", 6)])
def test_branches_run_at_once_and_keep_their_order(name, width, asynchronously):
    everyone = threading.Barrier(width, timeout=30)

    def together(messages):
        everyone.wait()
        return fill(messages[-1].text)

    models = [ScriptedModel(default=together) for _ in range(3)]
    graph = build(name, **({"models": models} if name == "stance_vote" else {"model": models[0]}))
    result = asyncio.run(graph.ainvoke(INPUT)) if asynchronously else graph.invoke(INPUT)
    if name == "stance_vote":
        order = [(f"ScriptedModel #{m}", f"p{p}") for m in (1, 2, 3) for p in (1, 2, 3, 4)]
        assert [(v["model"], v["prompt"]) for v in result["votes"] if v["label"]] == order
    else:
        order = [each["strategy"] for each in result["strategies"] if each["present"]]
        assert (order[0], order[-1], len(order)) == (
            "attack_on_reputation",
            "manipulative_wording",
            6,
        )


def test_a_majority_needs_no_certainty_and_weighting_can_overturn_it():
    ballots = [("For", "20"), ("F", "20"), ("For", "20"), ("A", "90")]
    plain = elect(voter(*ballots))
    assert (plain["label"], plain["confidence"], plain["usage"]["calls"]) == ("for", 0.75, 4)
    assert plain["confidence_source"] == "votes"
    always = elect(voter(*ballots), certainty="always")
    assert (always["label"], [v["certainty"] for v in always["votes"]]) == (
        "for",
        [0.2] * 3 + [0.9],
    )
    assert elect(voter(*ballots), rule="weighted")["label"] == "against"
    assert elect(voter(*ballots), prompts=["p4"])["label"] == "against"


@pytest.mark.parametrize(
    ("certainties", "status", "label"),
    [
        ("60 60 50 90", "ok", "against"),
        ("10 20 15 15", "abstained", None),
        ("? ? ? ?", "abstained", None),
    ],
)
def test_certainty_breaks_a_tie_or_the_vote_abstains(certainties, status, label):
    result = elect(voter(*zip(["For", "F", "Against", "A"], certainties.split(), strict=True)))
    assert (result["status"], result["label"], result["usage"]["calls"]) == (status, label, 8)


def test_a_failed_voter_is_no_vote_and_loses_no_other():
    result = elect(voter(("Hmm", "99"), (ConnectionError(), "99"), ("Hmm", "99"), ("A", "10")))
    assert result["label"] == "against"
    assert [v["status"] for v in result["votes"]] == ["unparsed", "error", "unparsed", "ok"]
    assert len(result["warnings"]) == 3


def test_a_failed_thesis_loses_only_the_voter_that_needs_it():
    graph = build("stance_vote", model=obliging({"Write the thesis": ConnectionError()}))
    result = graph.invoke(INPUT | {"thesis": None})
    assert [v["label"] for v in result["votes"]] == ["for", None, "for", "for"]


def test_each_model_has_one_verdict():
    narrow = [("For", "50")] * 3 + [("Against", "50")]
    models = [voter(*narrow), voter(*narrow[:2], ("Against", "1"), ("N", "1"))]
    models.append(voter(*[("Against", "99")] * 4))
    result = build("stance_vote", models=models).invoke(INPUT)
    assert [v["label"] for v in result["votes"]].count("against") == 6
    assert result["label"] == "for"


@pytest.mark.parametrize(("others", "status"), [("Yes", "ok"), ("No", "unparsed")])
def test_an_unread_strategy_is_not_a_no(others, status):
    model = ScriptedModel({'"Call"': "Hmm.", "couldn't read": "Hmm."}, default=others)
    result = build("persuasion_per_strategy", model=model).invoke(INPUT)
    assert result["status"] == status
    assert [s["strategy"] for s in result["strategies"] if s["present"] is None] == ["call"]


def votes(models="abc"):
    def cast(model, label, certainty):
        status = "ok" if label else "unparsed"
        return Vote(model=model, prompt="p1", status=status, label=label, certainty=certainty)

    certainties = st.none() | st.integers(0, 10).map(lambda tenths: tenths / 10)
    each = st.builds(cast, st.sampled_from(models), st.sampled_from([*LABELS, None]), certainties)
    return st.lists(each, max_size=12)


RULES = st.sampled_from(["majority", "weighted"])


@given(votes(), RULES, st.randoms())
def test_order_and_failed_votes_change_nothing(cast, rule, random):
    valid = [vote for vote in cast if vote.label]
    random.shuffle(valid)
    assert winner(cast, rule) == winner(valid, rule)
    assert winner(cast, rule) in {None, *(vote.label for vote in valid)}


@given(votes())
def test_certainty_matters_to_a_majority_only_on_a_tie(cast):
    unasked = [vote.model_copy(update={"certainty": None}) for vote in cast]
    assert is_tied(cast) or winner(unasked, "majority") == winner(cast, "majority")


@given(votes("a"), RULES)
def test_one_models_winner_is_ahead_of_every_other_label(cast, rule):
    def standing(label):
        own = [round((vote.certainty or 0) * 10) for vote in cast if vote.label == label]
        return (len(own), sum(own)) if rule == "majority" else sum(own)

    standings = {vote.label: standing(vote.label) for vote in cast if vote.label}
    best = [label for label in standings if standings[label] == max(standings.values())]
    assert winner(cast, rule) == (best[0] if len(best) == 1 else None)


@pytest.mark.parametrize(
    ("reply", "thesis"),
    [("<topic>", None), ("<thesis>\nZoos should close.\n</thesis>", "Zoos should close.")],
)
def test_the_prompts_tags_are_no_thesis(reply, thesis):
    graph = build("stance_vote", model=obliging({"Write the thesis": reply}))
    result = graph.invoke({"text": "Cages are cruel.", "topic": "zoos"})
    assert result["thesis"] == thesis
    assert sum(vote["status"] == "ok" for vote in result["votes"]) == (4 if thesis else 3)
