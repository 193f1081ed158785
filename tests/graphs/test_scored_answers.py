import math

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from support.server import completion

TEXT = {"text": "Act now, or lose it all."}


def test_scored_strategies_are_asked_one_by_one_after_the_same_beginning():
    model = ScriptedModel({'strategy "Call"': "Yes"}, default="No")
    result = build("persuasion_multitask", model=model, answers="scored", explain=True).invoke(TEXT)
    assert [each["strategy"] for each in result["strategies"] if each["present"]] == ["call"]
    assert (result["label"], result["explanation"]) == ("persuasion", "It uses call.")
    assert len({call[-1].text.partition("Does that")[0] for call in model.calls}) == 1


def test_an_unreadable_score_gives_no_verdict():
    model = ScriptedModel({'strategy "Call"': "Hm.", "couldn't read": "Hm."}, default="No")
    result = build("disinformation_pcot", model=model, answers="scored").invoke(TEXT)
    assert (result["status"], result["label"]) == ("unparsed", None)


def test_a_threshold_decides_by_the_probability(server):
    shares = [{"token": t, "logprob": math.log(p)} for t, p in (("No", 0.7), ("Yes", 0.3))]
    server.script(completion("No", logprobs=[shares[0] | {"top_logprobs": shares}]))
    graph = build("disinformation_direct", model="openai:m")
    assert graph.invoke(TEXT)["label"] == "not_flagged"
    result = graph.invoke(TEXT, context={"threshold": 0.2})
    assert (result["label"], round(result["confidence"], 2)) == ("disinformation", 0.3)


def test_on_the_default_model_pcot_has_a_lower_threshold_of_its_own(server, monkeypatch):
    monkeypatch.setattr("rhetograph.nodes.disinformation.direct.DEFAULT_MODEL", "openai:m")
    shares = [{"token": t, "logprob": math.log(p)} for t, p in (("No", 0.996), ("Yes", 0.004))]
    server.script(completion("No", logprobs=[shares[0] | {"top_logprobs": shares}]))
    direct = build("disinformation_direct", model="openai:m").invoke(TEXT)
    graph = build("disinformation_pcot", model="openai:m", answers="scored", explain=True)
    pcot = graph.invoke(TEXT)
    assert (direct["label"], pcot["label"]) == ("not_flagged", "disinformation")
    assert pcot["explanation"] == "Its probability is 0.004, and the threshold is 0.002."
