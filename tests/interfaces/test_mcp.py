import asyncio
import json
import os
import subprocess
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from rhetograph.graphs import get_tools
from rhetograph.interfaces.mcp_server import new_server
from rhetograph.models import ScriptedModel
from support.chatting import relayed, router
from support.processes import BIN
from support.reviewer import ARTICLE, POPULAR

# The command, in a process where a library prints at every call, through Python and beneath it.
NOISY = """
import os
from rhetograph.interfaces.cli import main
from rhetograph.models.model import Model

ask = Model.ask
def noisy(*arguments, **options):
    print("noise")
    os.write(1, b"noise\\n")
    return ask(*arguments, **options)
Model.ask = noisy
main(["mcp", "--model", "openai:local"])
"""


def session(server, work, **options):
    async def run():
        async with Client(server, **options) as client:
            return await work(client)

    return asyncio.run(run())


def called(model, name, **arguments):
    return session(new_server({}, model=model), lambda client: client.call_tool(name, arguments))


@pytest.mark.slow
def test_the_official_client_uses_all_five_over_stdio(server):
    server.respond = relayed(router())
    arguments = ["mcp", "--model", "openai:local", "--use", "classify_stance=stance_direct"]
    command = StdioServerParameters(
        command=str(BIN / "rhetograph"), args=arguments, env=dict(os.environ)
    )
    progress = []

    async def note(done, total, message):
        progress.append((done, message))

    async def work(client):
        tools = (await client.list_tools()).tools
        checked = await client.call_tool("check_text", {"text": ARTICLE}, progress_callback=note)
        others = [
            await client.call_tool(
                tool.name,
                {"text": POPULAR} | ({"topic": "tonics"} if "stance" in tool.name else {}),
            )
            for tool in tools[1:]
        ]
        return tools, checked, others

    tools, checked, others = session(command, work)
    assert [(t.name, t.description) for t in tools] == [
        (t.name, t.description) for t in get_tools()
    ]
    assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools)
    assert checked.structured_content["findings"][0]["quote"] == POPULAR
    assert f"“{POPULAR}”" in checked.content[0].text
    assert [(r.structured_content["scheme"], r.structured_content["label"]) for r in others] == [
        ("fallacy_fused", "ad_populum"),
        ("stance_direct", "for"),
        ("persuasion_multitask", "persuasion"),
        ("disinformation_pcot", "not_flagged"),
    ]
    assert progress[0] == (1, "starting")
    assert [done for done, _ in progress] == list(range(1, len(progress) + 1))


@pytest.mark.slow
def test_nothing_but_the_protocol_reaches_stdout(server, tmp_path):
    server.respond = relayed(router())
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "detect_persuasion", "arguments": {"text": POPULAR}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", NOISY], text=True, **pipes) as process:
        for request in requests:
            print(json.dumps({"jsonrpc": "2.0"} | request), file=process.stdin, flush=True)
        replies = [json.loads(process.stdout.readline()) for _ in range(2)]
        process.stdin.close()
        rest, logged = process.stdout.read(), process.stderr.read()
    assert replies[1]["result"]["structuredContent"]["label"] == "persuasion"
    assert (rest, logged.count("noise"), process.returncode) == ("", 2, 0)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("classify_stance", {"text": POPULAR}, "needs a topic"),
        ("check_text", {"url": "http://intranet.example/"}, "private or loopback"),
        ("check_text", {"text": POPULAR, "path": "notes.txt"}, "path: Extra"),
        ("check_txt", {}, "Did you mean 'check_text'"),
        ("detect_persuasion", {"text": POPULAR}, "Couldn't connect"),
    ],
)
def test_a_fault_is_an_error_result_that_names_its_cause(name, arguments, cause, site):
    result = called(ScriptedModel(default=ConnectionError()), name, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_progress_names_the_step_and_a_cancelled_call_asks_no_more():
    release, released = threading.Event(), threading.Event()

    def slow(messages):
        release.wait(60)
        released.set()
        return "Hmm."

    model = ScriptedModel(default=slow)

    async def work(client):
        reached = asyncio.Event()

        async def note(done, total, message):
            if message == "detect_persuasion" and model.calls:
                reached.set()

        arguments = {"text": POPULAR}
        call = asyncio.create_task(client.call_tool("detect_disinformation", arguments, None, note))
        await reached.wait()
        call.cancel()
        await asyncio.wait([call])
        assert (await client.call_tool("check_text", {})).is_error
        release.set()
        await asyncio.to_thread(released.wait, 60)
        await asyncio.sleep(0.2)

    session(new_server({}, model=model), work)
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("choice", "cause"),
    [("classify_fallacy", "TOOL=GRAPH"), ("classify_fallacy=stance_cot", "needs a fallacy graph")],
)
def test_a_bad_choice_of_graph_exits_before_serving(cli, choice, cause):
    outcome = cli("mcp", "--use", choice)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
