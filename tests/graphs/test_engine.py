"""Which engine a check runs on, and what the encoder engine reports. The weights are faked."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from rhetograph.graphs import build, get_tools
from rhetograph.models import ScriptedModel
from rhetograph.schemas import InputError
from support import ROOT
from support.chatting import THREAD, relayed, router
from support.fakes import obliging
from support.reviewer import ARTICLE
from support.scanning import INSULT, LOADED, TEXT, quotes

pytestmark = pytest.mark.usefixtures("encoder")


def test_by_default_one_pass_finds_everything_with_no_model(encoder):
    result = build("check").invoke({"text": TEXT})
    assert quotes(result) == [("ad_hominem", INSULT), ("loaded_language", LOADED)]
    assert all(TEXT[f["start"] : f["end"]] == f["quote"] for f in result["findings"])
    assert (result["status"], result["disinformation"]["label"]) == ("ok", "not_flagged")
    assert (result["model"], result["usage"]["calls"]) == ("encoder:rhetoric", 0)
    assert encoder.characters < 2 * len(TEXT)


def test_the_verdict_says_when_it_leaves_a_quotation_out():
    hoax = "It is all a hoax from start to end."
    alone, rebutted = (
        build("check").invoke({"text": text})["disinformation"]
        for text in (hoax, f"> {hoax}\n\nThat is false.")
    )
    assert (alone["label"], rebutted["label"]) == ("disinformation", "not_flagged")
    assert ["leaves out" in each["explanation"] for each in (alone, rebutted)] == [False, True]


def test_a_reason_names_the_words_and_the_fair_use():
    for finding, word in zip(
        build("check").invoke({"text": TEXT})["findings"], ["idiot", "vile"], strict=True
    ):
        assert f"“{word}”" in finding["explanation"]
        assert "It is fair when" in finding["explanation"]


def test_neighbouring_findings_keep_their_own_sentences():
    sentences = [INSULT.replace("mayor", who) for who in ("mayor", "clerk", "judge")]
    result = build("check").invoke({"text": " ".join(sentences)})
    assert [quote for _, quote in quotes(result)] == sentences


@pytest.mark.parametrize("check", ["fallacy", "persuasion", "disinformation"])
def test_only_what_is_asked_for_is_reported(check):
    result = build("check", checks=check).invoke({"text": TEXT})
    assert {each["kind"] for each in result["findings"]} == {check} - {"disinformation"}
    assert (result["disinformation"] is not None) == (check == "disinformation")


def test_findings_are_streamed():
    stream = build("check").stream({"text": TEXT}, stream_mode="custom", subgraphs=True)
    assert [e["finding"]["quote"] for _, e in stream if "finding" in e] == [INSULT, LOADED]


@pytest.mark.parametrize(
    "named",
    [
        {"model": "openai:local"},
        {"store": "starter"},
        {"taxonomy": "general"},
        {"detector": "fallacy_store"},
        {"quick": True},
        {"engine": "model"},
    ],
    ids=str,
)
def test_a_call_that_names_what_only_a_model_uses_runs_on_it(named):
    graph = build("check", checkpointer=InMemorySaver())
    graph.invoke({"text": TEXT}, THREAD, context=named, interrupt_after=["split"])
    assert graph.get_state(THREAD).values["engine"] == "model"


def test_a_model_in_the_environment_counts_as_named(monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_MODEL", "openai:local")
    graph = build("check", checkpointer=InMemorySaver())
    graph.invoke({"text": TEXT}, THREAD, interrupt_after=["split"])
    assert graph.get_state(THREAD).values["engine"] == "model"
    assert build("check", engine="encoder").invoke({"text": TEXT})["model"] == "encoder:rhetoric"


def test_what_the_encoder_cannot_use_is_refused_or_named():
    with pytest.raises(InputError, match="takes no taxonomy"):
        build("check", engine="encoder", taxonomy="argotario")
    result = build("check", instructions="Be strict.").invoke({"text": TEXT})
    assert any("no use for: instructions" in warning for warning in result["warnings"])


def test_a_model_words_the_reasons_and_has_no_say_in_the_findings():
    model = ScriptedModel({"what is wrong": "It attacks her.", "sway them": ""})
    result = build("check", model=model, model_reasons=True).invoke({"text": TEXT})
    assert quotes(result) == quotes(build("check").invoke({"text": TEXT}))
    fallacy, technique = (each["explanation"] for each in result["findings"])
    assert (fallacy, "“vile”" in technique) == ("It attacks her.", True)
    assert any("no reason for a technique" in warning for warning in result["warnings"])
    assert result["model"] == "encoder:rhetoric, ScriptedModel"


def test_an_edited_text_is_read_again():
    graph = build("check", checkpointer=InMemorySaver())
    graph.invoke({"text": TEXT}, THREAD, interrupt_before=["merge"])
    assert quotes(graph.invoke(None, graph.update_state(THREAD, {"text": LOADED}))) == [
        ("loaded_language", LOADED)
    ]


def called(tools, name):
    call = {"type": "tool_call", "id": "1", "name": name, "args": {"text": TEXT}}
    return next(tool for tool in tools if tool.name == name).invoke(call).artifact


def test_the_tools_choose_in_the_same_way():
    names = ["check_text", "classify_fallacy", "detect_persuasion", "detect_disinformation"]
    results = [called(get_tools(), name) for name in names]
    assert {result["model"] for result in results} == {"encoder:rhetoric"}
    assert [result["label"] for result in results[1:]] == [
        "ad_hominem",
        "persuasion",
        "not_flagged",
    ]
    assert called(get_tools(model=obliging()), "classify_fallacy")["scheme"] == "fallacy_fused"


def test_the_assistant_can_chat_on_a_model_and_check_on_the_encoder():
    graph = build("assistant", model=router(), engine="encoder")
    messages = graph.invoke({"messages": [("user", f"Can I trust this?\n\n{TEXT}")]})["messages"]
    assert messages[2].artifact["model"] == "encoder:rhetoric"
    assert INSULT in messages[-1].text


def test_the_command_line_and_batch(cli, tmp_path):
    shown = cli("check", "-", "--html", tmp_path / "page.html", stdin=TEXT.encode())
    assert shown.code == 0 and "Ad hominem" in shown.out
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": TEXT}))
    assert cli("batch", "check", tmp_path / "rows.jsonl", "--out", tmp_path / "o.jsonl").code == 0
    assert json.loads((tmp_path / "o.jsonl").read_text())["model"] == "encoder:rhetoric"


def test_a_batch_that_began_on_the_default_model_goes_on_with_it(
    cli, server, tmp_path, monkeypatch
):
    monkeypatch.setattr("rhetograph.models.loading.DEFAULT_MODEL", "openai:local")
    server.respond = relayed(obliging())
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": ARTICLE}))
    command = ["batch", "check", tmp_path / "rows.jsonl", "--out", tmp_path / "o.jsonl"]
    assert cli(*command, "--set", "engine=model").code == 0
    assert cli(*command).code == 0
    assert json.loads((tmp_path / "o.jsonl").read_text())["model"] == "openai:local"


@pytest.mark.slow
def test_the_demo_on_the_shipped_weights(monkeypatch):
    monkeypatch.undo()
    text = (ROOT / "examples/article.txt").read_text(encoding="utf-8")
    found = build("check", engine="encoder").invoke({"text": text})["findings"]
    assert "slippery_slope" in {each["label"] for each in found}
    assert not any("votes on it" in each["quote"] for each in found)
