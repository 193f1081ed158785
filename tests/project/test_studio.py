"""`langgraph dev` on our langgraph.json, driven by the SDK."""

import shutil
from types import SimpleNamespace

import httpx
import pytest
from langgraph_sdk import get_sync_client

from rhetograph.graphs import catalogue
from support import ROOT, SMALL_MODEL
from support.chatting import PASTED, SUMMARY, relayed, router
from support.docs import blocks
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
    ],
)
def test_a_remote_caller_picks_no_unlisted_model_and_no_file(studio, graph, context, message):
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
    code = blocks("docs/serving.md", "py")[0].replace("http://127.0.0.1:2024", studio.url)
    assert studio.url in code
    names = {}
    exec(code, names)
    assert names["result"]["label"] == "ad_populum"
    assert "1. Ad populum" in capsys.readouterr().out
