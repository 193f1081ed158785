import asyncio
import json
from dataclasses import dataclass
from typing import TypedDict

import httpx
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from rhetograph.graphs import build
from rhetograph.models import ScriptedModel
from rhetograph.readers.documents import web
from rhetograph.schemas import CheckResult, InputError, ModelError
from support.fakes import Hf, conversation
from support.reviewer import (
    ARTICLE,
    CONFIRM,
    EXPLAIN,
    INSULT,
    JUDGE,
    PLAIN,
    POPULAR,
    SECOND_LOOK,
    SPANS,
    STANCE,
    VERDICT,
    fenced,
    judge,
    reviewer,
    spans,
)

FOUND = [("fallacy", "ad_populum", POPULAR), ("persuasion", "name_calling", "brainless parrot")]
THREAD = {"configurable": {"thread_id": "1"}}


def graph(model=None, **options):
    return build(
        "check", model=model or reviewer(), **{"detector": "fallacy_definitions"} | options
    )


def check(text=ARTICLE, model=None, topic=None, **options):
    result = graph(model, **options).invoke({"text": text, "topic": topic})
    assert CheckResult.model_validate_json(json.dumps(result)).model_dump(mode="json") == result
    assert all(text[f["start"] : f["end"]] == f["quote"] for f in result["findings"])
    return result


def found(result):
    return [(f["kind"], f["label"], f["quote"]) for f in result["findings"]]


def asked(model, phrase):
    return [call for call in model.calls if phrase in call[-1].text]


def filler(paragraphs):
    return "\n\n".join(f"Item {n}. " + f"{PLAIN} " * 9 + "End." for n in range(paragraphs))


def test_an_article_gets_its_findings_its_verdict_and_its_stance():
    model = reviewer()
    result = check(model=model, topic="tonics")
    assert (result["status"], result["unchecked"], found(result)) == ("ok", [], FOUND)
    assert [f["explanation"] for f in result["findings"]] == [
        "Sales don't show that it works.",
        "A jeer.",
    ]
    assert [f["confidence"] for f in result["findings"]] == [None, None]
    assert (result["disinformation"]["label"], result["stance"]["label"]) == ("not_flagged", "for")
    assert any("checks no facts" in warning for warning in result["warnings"])
    assert result["usage"]["calls"] == len(model.calls)


def test_the_conversation_is_as_in_its_snapshot(snapshot):
    snapshot("check", conversation(check(f"{POPULAR}\n\n{INSULT}", transcript=True)))


def test_the_verdict_rests_on_the_same_analysis():
    model = reviewer()
    check(model=model)
    assert len(asked(model, SPANS)) == 1
    assert "brainless parrot" in fenced(asked(model, VERDICT)[0], "analysis")


@pytest.mark.parametrize(
    ("checks", "kinds", "prompts"),
    [
        ("fallacy", ["fallacy"], {JUDGE}),
        ("persuasion", ["persuasion"], {SPANS}),
        ("disinformation", [], {SPANS, VERDICT}),
    ],
)
def test_checks_picks_what_is_asked(checks, kinds, prompts):
    model = reviewer()
    result = check(model=model, checks=checks)
    assert [f["kind"] for f in result["findings"]] == kinds
    assert {phrase for phrase in (JUDGE, SPANS, VERDICT, STANCE) if asked(model, phrase)} == prompts
    assert (result["disinformation"] is not None) == (checks == "disinformation")


@pytest.mark.parametrize("reading", ["Reasonable", "Supported", "Quoted"])
def test_the_second_look_drops_a_finding_before_any_words_are_written(reading):
    model = reviewer({SECOND_LOOK: reading, CONFIRM: "No"})
    result = check(model=model)
    assert (result["status"], result["findings"], asked(model, EXPLAIN)) == ("ok", [], [])


def test_the_second_look_sees_the_surroundings_and_support_from_far_away():
    support = "Trials of this tonic in town show that it does work."
    model = reviewer()
    check(f"{POPULAR}\n\nOr so they say.\n\n{filler(4)}\n\n{support}", model, checks="fallacy")
    (call,) = asked(model, SECOND_LOOK)
    assert fenced(call, "after").startswith("Or so they say.")
    assert fenced(call, "elsewhere") == support


def test_without_explain_a_fallacy_comes_with_its_definition():
    model = reviewer()
    (finding,) = check(model=model, checks="fallacy", explain=False)["findings"]
    assert f"Ad populum: {finding['explanation']}\n" in asked(model, JUDGE)[0][-1].text
    assert not asked(model, EXPLAIN)


def test_repeats_get_their_own_places_whatever_the_line_ends_and_script():
    text = f"😀 İ\r\n\r\n{ARTICLE}\r\n\r\n{ARTICLE}"
    result = check(text)
    assert found(result) == FOUND * 2
    assert len({f["start"] for f in result["findings"]}) == 4


def test_a_long_document_is_covered_to_its_end_at_a_cost_in_line_with_its_length():
    def verdict(messages):
        return "Yes" if INSULT in fenced(messages, "text") else "No"

    short, long = (
        check(f"{filler(n)}\n\n{ARTICLE}", reviewer({VERDICT: verdict})) for n in (15, 45)
    )
    assert found(long) == FOUND
    assert (long["disinformation"]["label"], long["status"]) == ("disinformation", "ok")
    assert "verdict on part 4" in long["disinformation"]["explanation"]
    assert long["usage"]["input_tokens"] < 3.1 * short["usage"]["input_tokens"]


@pytest.mark.parametrize(("kind", "voters"), [(ScriptedModel, 4), (Hf, 1)])
def test_the_stance_is_put_to_a_vote_unless_the_model_is_small(kind, voters):
    model = kind(default=reviewer().invoke)
    result = check(model=model, topic="tonics", checks="persuasion")
    assert result["stance"]["label"] == "for"
    assert len(asked(model, 'Answer "For"') + asked(model, "Answer with a letter")) == voters


def test_a_part_that_is_too_long_for_the_window_is_halved():
    def within_window(reply):
        def answer(messages):
            if len(fenced(messages, "text")) > 1000:
                return ValueError("This model's maximum context length is exceeded.")
            return reply(messages) if callable(reply) else reply

        return answer

    replies = {SPANS: spans, VERDICT: "No", STANCE: "For"}
    model = reviewer({phrase: within_window(reply) for phrase, reply in replies.items()})
    result = check(f"{filler(8)}\n\n{ARTICLE}", model, "tonics")
    assert (result["status"], found(result), result["stance"]["label"]) == ("ok", FOUND, "for")


@pytest.mark.parametrize(
    ("sides", "stance"),
    [
        (["For", "Against", "Against"], ("ok", "against")),
        (["No argument", "No argument", "For"], ("ok", "for")),
        (["No argument"] * 3, ("ok", "no_argument")),
        (["For", "Against"], ("abstained", None)),
        (["No argument", "Hmm."], ("unparsed", None)),
    ],
)
def test_the_stance_of_a_long_document_is_that_of_most_of_its_arguing(sides, stance):
    text = "\n\n".join(
        "\n\n".join([f"{n} " + "word " * 88 + "end."] * 11) for n in range(len(sides))
    )
    model = reviewer({STANCE: lambda messages: sides[int(fenced(messages, "text")[0])], "": "Hmm."})
    result = check(text, model, "tonics", checks="persuasion")
    assert (result["stance"]["status"], result["stance"]["label"]) == stance


@pytest.mark.parametrize("fault", ["I can't help with that.", TimeoutError()])
def test_a_failed_passage_is_shown_as_unchecked_and_the_rest_is_kept(fault):
    def flaky(messages):
        return fault if fenced(messages, "focus") == PLAIN else judge(messages)

    result = check(model=reviewer({JUDGE: flaky}))
    (gap,) = result["unchecked"]
    assert (result["status"], found(result)) == ("partial", FOUND)
    assert (gap["check"], ARTICLE[gap["start"] : gap["end"]]) == ("fallacy", PLAIN)
    assert "declined" in gap["cause"] or "timed out" in gap["cause"]


def test_a_failed_second_look_is_neither_a_finding_nor_a_pass():
    result = check(model=reviewer({SECOND_LOOK: TimeoutError()}), checks="fallacy")
    assert (result["status"], result["findings"]) == ("partial", [])


def test_a_failed_explanation_does_not_cost_the_finding():
    result = check(model=reviewer({EXPLAIN: TimeoutError()}))
    assert (result["status"], found(result)) == ("ok", FOUND)


def test_when_nothing_can_be_read_it_has_failed_and_has_no_verdict():
    result = check(model=ScriptedModel(default="Hmm."), topic="tonics")
    assert (result["status"], result["findings"]) == ("failed", [])
    assert (result["disinformation"]["label"], result["stance"]["label"]) == (None, None)
    assert [(gap["check"], gap["start"], gap["end"]) for gap in result["unchecked"]] == [
        (name, 0, len(ARTICLE)) for name in ("disinformation", "fallacy", "persuasion", "stance")
    ]


def test_a_dead_server_is_an_error_and_is_not_tried_for_every_passage():
    model = ScriptedModel(default=ConnectionError())
    with pytest.raises(ModelError, match="connect"):
        check(filler(100), model)
    assert len(model.calls) <= 32


def test_another_language_gets_a_warning():
    result = check("Alle kaufen es, also muss es gut sein, und das ist nicht zu bestreiten.")
    assert any("English" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("inputs", "options", "cause"),
    [
        ({"text": " \n"}, {}, "empty"),
        ({"text": ""}, {}, "empty"),
        ({"text": "a" * 200_001}, {}, "200,000"),
        ({"text": PLAIN, "url": "http://news.example"}, {}, "not both"),
        ({"url": __file__}, {}, "starts with http"),
        ({"text": PLAIN}, {"detector": "stance_direct"}, "Unknown detector"),
        ({"text": PLAIN}, {"taxonomy": "logic"}, "no no_fallacy label"),
        ({"text": PLAIN}, {"checks": "spelling"}, "checks"),
    ],
)
def test_bad_input_is_refused_before_any_call(inputs, options, cause):
    model = reviewer()
    with pytest.raises(InputError, match=cause):
        graph(model).invoke(inputs, context=options)
    assert not model.calls


def test_a_url_is_fetched_under_the_guard(monkeypatch):
    page = httpx.MockTransport(
        lambda request: httpx.Response(200, stream=httpx.ByteStream(ARTICLE.encode()))
    )
    hosts = {"news.example": ["93.184.216.34"], "inside.example": ["10.0.0.1"]}
    monkeypatch.setattr(web, "resolve", lambda host, port: hosts[host])
    monkeypatch.setattr(web, "open_client", lambda direct: httpx.Client(transport=page))
    result = graph().invoke({"text": "", "url": "https://news.example/tonic"})
    assert (result["text"], found(result)) == (ARTICLE, FOUND)
    with pytest.raises(InputError, match="private or loopback"):
        graph().invoke({"url": "https://inside.example/"})


def test_findings_are_streamed_and_every_way_of_calling_agrees():
    runnable, inputs = graph(), {"text": ARTICLE}
    events = [event for _, event in runnable.stream(inputs, stream_mode="custom", subgraphs=True)]
    streamed = {}
    for event in events:
        if "finding" in event:
            streamed[event["finding"]["start"], event["finding"]["label"]] = event["finding"]
        elif "explained" in event:
            earlier = streamed[event["explained"]["start"], event["explained"]["label"]]
            assert earlier["explanation"] not in ("", event["explained"]["explanation"])
            earlier["explanation"] = event["explained"]["explanation"]
    others = [event for event in events if not {"finding", "explained"} & event.keys()]
    assert others == [{"piece_done": {"of": 4}}] * 4
    assert sum("finding" in event for event in events) == len(streamed)
    results = [asyncio.run(runnable.ainvoke(inputs)), *runnable.batch([inputs] * 2)]
    assert [found(result) for result in results] == [FOUND] * 3
    for finding in results[0]["findings"]:
        assert finding.pop("id")
        assert [finding.pop(key) for key in ("speaker", "time", "correction")] == [None] * 3
    assert sorted(streamed.values(), key=lambda f: f["start"]) == results[0]["findings"]


def test_a_reused_thread_starts_clean():
    runnable = graph(checkpointer=InMemorySaver())
    runnable.invoke({"text": ARTICLE, "topic": "tonics"}, THREAD)
    second = runnable.invoke({"text": PLAIN}, THREAD, context={"checks": ["fallacy"]})
    assert (second["findings"], second["stance"], second["disinformation"]) == ([], None, None)
    assert (second["usage"]["calls"], second["warnings"]) == (
        1,
        check(PLAIN, checks="fallacy")["warnings"],
    )
    with pytest.raises(InputError, match="empty"):
        runnable.invoke({"topic": "tonics"}, THREAD)


def test_as_a_subgraph_it_ignores_the_outer_context():
    @dataclass
    class Context:
        model: str = "openai:theirs"

    class State(TypedDict, total=False):
        text: str
        findings: list

    outer = StateGraph(State, context_schema=Context).add_node("inner", graph())
    runnable = outer.add_edge(START, "inner").compile(InMemorySaver())
    assert found(runnable.invoke({"text": ARTICLE}, THREAD, context=Context())) == FOUND


def test_pieces_that_share_a_branch_are_all_read(monkeypatch):
    def run():
        graph = build("check", model=reviewer(), checkpointer=InMemorySaver())
        result = graph.invoke({"text": ARTICLE}, {"configurable": {"thread_id": "1"}})
        return result["findings"], result["usage"]["calls"]

    apart = run()
    monkeypatch.setattr("rhetograph.graphs.check._MOST_BRANCHES", 2)
    assert run() == apart and apart[0]
