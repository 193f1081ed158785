"""`langgraph dev` on our langgraph.json, driven by the SDK."""

import shutil
from types import SimpleNamespace

import httpx
import pytest
from langgraph_sdk import get_sync_client

from rhetograph.graphs import catalogue
from support import ROOT, SMALL_MODEL, reviewer
from support.chatting import PASTED, SUMMARY, relayed, router
from support.docs import blocks
from support.fakes import obliging
from support.processes import BIN, free_port, serving
from support.server import FakeServer

pytestmark = pytest.mark.slow
TEXT = {"text": "Everyone buys it, so it works."}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder, port, model = tmp_path_factory.mktemp("studio"), free_port(), FakeServer()
    shutil.copy(ROOT / "langgraph.json", folder)
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    env = {
        "OPENAI_BASE_URL": model.url,
        "RHETOGRAPH_MODEL": "openai:m",
        "RHETOGRAPH_ALLOWED_MODELS": f"openai:listed, {SMALL_MODEL}",
    }
    command = [BIN / "langgraph", "dev", "--no-browser", "--no-reload", "--port", port]
    with serving(command, f"{url}/ok", log=log, env=env, cwd=folder):
        yield SimpleNamespace(client=get_sync_client(url=url, api_key=None), url=url, model=model)
    model.stop()
    assert "Blocking call" not in log.read_text()


def test_every_graph_is_served_with_described_forms(studio):
    assistants = studio.client.assistants.search(limit=100)
    assert {assistant["graph_id"] for assistant in assistants} == set(catalogue)
    for assistant in assistants:
        schemas = studio.client.assistants.get_schemas(assistant["assistant_id"])
        assert schemas["output_schema"] and schemas["state_schema"], assistant["graph_id"]
        for form in ("input_schema", "context_schema"):
            for name, field in schemas[form]["properties"].items():
                assert field.get("description"), (assistant["graph_id"], name)


def test_a_thread_shows_its_rounds_and_starts_clean(studio):
    thread = studio.client.threads.create()["thread_id"]
    for context in ({"taxonomy": "logic", "model": "openai:listed"}, None):
        result = studio.client.runs.wait(thread, "fallacy_warm_up", input=TEXT, context=context)
        assert (result["label"], result["usage"]["calls"]) == ("ad_populum", 3)
        assert result["model"] == ("openai:listed" if context else "openai:m")
    rounds = studio.client.threads.get_state(thread)["values"]["rounds"]
    assert [each["step"] for each in rounds] == ["warm_up", "analyze", "classify"]


def test_updates_hold_each_steps_fields_and_values_only_the_result(studio):
    modes = ["updates", "values"]
    events = list(studio.client.runs.stream(None, "fallacy_warm_up", input=TEXT, stream_mode=modes))
    updates = {k: v for each in events if each.event == "updates" for k, v in each.data.items()}
    assert all(updates.values()) and updates["analyze"]["analysis"]
    *_, last = (each.data for each in events if each.event == "values")
    assert last.keys() == catalogue["fallacy_warm_up"].task.result.model_fields.keys()


def test_a_bad_edit_is_refused_with_its_cause_and_votes_are_counted_again(studio, monkeypatch):
    monkeypatch.setattr(studio.model, "respond", relayed(reviewer.reviewer()))
    client = studio.client
    thread = client.threads.create()["thread_id"]
    votes = client.runs.wait(thread, "stance_vote", input=TEXT | {"topic": "tonics"})["votes"]
    with pytest.raises(Exception, match="Did you mean 'votes'"):
        client.threads.update_state(thread, {"vots": []})
    client.threads.update_state(thread, {"votes": [v | {"label": "against"} for v in votes[:3]]})
    result = client.runs.wait(thread, "stance_vote")
    assert (result["label"], result["confidence"]) == ("against", 0.75)


def test_a_branch_of_check_is_paused_and_edited(studio, monkeypatch):
    monkeypatch.setattr(studio.model, "respond", relayed(reviewer.reviewer()))
    client, context = studio.client, {"detector": "fallacy_definitions", "checks": ["fallacy"]}
    thread, given = client.threads.create()["thread_id"], {"text": reviewer.POPULAR}
    client.runs.wait(thread, "check", input=given, context=context, interrupt_before=["report"])
    (branch,) = client.threads.get_state(thread, subgraphs=True)["tasks"]
    edit = {"label": "false_authority"}
    client.threads.update_state(thread, edit, checkpoint=branch["state"]["checkpoint"])
    (found,) = client.runs.wait(thread, "check", context=context)["findings"]
    assert (found["label"], found["quote"]) == ("false_authority", reviewer.POPULAR)


def test_the_embedded_model_serves_a_fan_out(studio):
    inputs, context = TEXT | {"thesis": "It works."}, {"model": SMALL_MODEL}
    result = studio.client.runs.wait(None, "stance_vote", input=inputs, context=context)
    assert [vote["status"] for vote in result["votes"]] == ["ok"] * 4


@pytest.mark.parametrize(
    ("graph", "context", "message"),
    [
        ("fallacy_cot", {"model": "openai:costly"}, "not allowed"),
        ("stance_vote", {"models": ["openai:m", "openai:costly"]}, "not allowed"),
        ("fallacy_cot", {"taxonomy": "examples/taxonomy.toml"}, "can only name"),
        ("fallacy_cot", {"taxonmy": "logic"}, "Did you mean 'taxonomy'"),
    ],
)
def test_an_unlisted_model_a_file_and_a_misspelt_option_are_refused(
    studio, graph, context, message
):
    sent = len(studio.model.requests)
    with pytest.raises(Exception, match=message):
        studio.client.runs.wait(None, graph, input=TEXT | {"topic": "it"}, context=context)
    assert len(studio.model.requests) == sent


@pytest.mark.parametrize(
    ("origin", "allowed"), [("https://smith.langchain.com", True), ("https://example.com", False)]
)
def test_only_known_web_origins_may_call(studio, origin, allowed):
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    response = httpx.options(f"{studio.url}/threads", headers=headers)
    assert ("access-control-allow-origin" in response.headers) == allowed


def test_the_assistant_streams_and_remembers_but_takes_no_tools(studio, monkeypatch):
    monkeypatch.setattr(studio.model, "respond", relayed(router()))
    thread = studio.client.threads.create()["thread_id"]

    def say(text, **context):
        given = {"messages": [{"type": "human", "content": [{"type": "text", "text": text}]}]}
        events = studio.client.runs.stream(
            thread, "assistant", input=given, context=context, stream_mode="messages-tuple"
        )
        return [each.data for each in events if each.event in ("messages", "error")]

    spoken = [part["content"] for part, _ in say(PASTED) if part["type"] != "tool"]
    messages = studio.client.threads.get_state(thread)["values"]["messages"]
    assert len(list(filter(None, spoken))) > 2
    assert "".join(spoken) == messages[-1]["content"]
    assert messages[-1]["content"].startswith(f"{SUMMARY}\n\n1. Ad populum")
    corrected, _ = say("Why is the second one a straw man?")[0]
    assert corrected["content"] == "Finding 2 is name calling, not straw man."
    assert "from Python" in say("Hello!", tools=["os:getcwd"])[0]["message"]
    assert "not allowed" in say("Hello!", model="openai:costly")[0]["message"]


def test_the_manuals_sdk_code_runs(studio, monkeypatch, capsys):
    monkeypatch.setattr(studio.model, "respond", relayed(router()))
    # The page names the default port, which isn't this server's.
    code, forking, *_ = blocks("docs/serving.md", "py")
    code = code.replace("http://127.0.0.1:2024", studio.url)
    assert studio.url in code
    names = {}
    exec(code, names)
    assert names["result"]["label"] == "ad_populum"
    assert "1. Ad populum" in capsys.readouterr().out
    monkeypatch.setattr(studio.model, "respond", relayed(obliging()))
    exec(forking, names)
    rounds = studio.client.threads.get_state(names["thread"])["values"]["rounds"]
    assert [each["step"] for each in rounds] == ["warm_up", "analyze", "classify"]
    assert "It is a fair point." in [each["content"] for each in rounds[-1]["messages"]]
