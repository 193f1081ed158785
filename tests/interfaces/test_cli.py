import json
import subprocess
import sys

import pytest

from rhetograph.graphs import catalogue
from support.server import fault

MODEL = ("--model", "openai:m")


def test_run_prints_a_result(cli, server):
    result = cli("run", "fallacy_zero_shot", "All buy it.", *MODEL)
    assert (result.code, result.err) == (0, "")
    assert result.out.split()[:2] == ["label", "ad_populum"]


def test_flags_reach_the_graph(cli, server):
    server.script("A")
    flags = ["--topic", "tea", "--set", "prompts=p1,p4", "--set", "max-tokens=9", "--json"]
    result = cli("run", "stance_vote", "-", *MODEL, *flags, stdin="Café 🙂\n".encode("utf-16"))
    assert [vote["label"] for vote in json.loads(result.out)["votes"]] == ["against"] * 2
    assert server.requests[0]["messages"][-1]["content"].endswith("Café 🙂\n</text>")
    assert server.requests[0]["max_tokens"] == 9


def test_a_result_without_a_label_exits_with_0(cli, server):
    server.script("Hmm.")
    result = cli("run", "fallacy_zero_shot", "All buy it.", *MODEL)
    assert result.code == 0
    assert "unparsed" in result.out


def test_markup_reaches_the_screen_as_text(cli, server):
    text = "[red]x[/bold] :smile: \x1b]0;title\x07 \x9b2J"
    server.script(json.dumps({"label": "ad_populum", "explanation": text}))
    arguments = ["run", "fallacy_zero_shot", text, *MODEL, "--set", "explain=true"]
    shown, as_json = cli(*arguments, "--set", "transcript=true").out, cli(*arguments, "--json").out
    assert shown.count(r"[red]x[/bold] :smile: \x1b]0;title\x07 \x9b2J") == 2
    assert json.loads(as_json)["explanation"] == text
    assert not {"\x1b", "\x07", "\x9b"} & set(shown + as_json)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "fallacy_zero", "x"], "fallacy_zero_shot"),
        (["run", "fallacy_cot", ""], "empty"),
        (["run", "fallacy_cot", "x" * 100_001], "100,000"),
        (["run", "fallacy_cot", "x", "--set", "explane=true"], "'explain'"),
        (["run", "fallacy_cot", "x", "--set", "explain"], "OPTION=VALUE"),
        (["run", "fallacy_cot", "x", "--topic", "tea"], "takes no topic"),
        (["run", "fallacy_cot", "x", "--model", "gpt"], "Unknown model"),
        (["run", "stance_direct", "x"], "topic"),
        (["run"], "GRAPH"),
        (["schemes", "stance_vot"], "stance_vote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_exits_with_2(cli, arguments, message):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_failed_model_exits_with_1_and_a_traceback_only_on_request(cli, server):
    server.script(fault(401))
    result = cli("run", "fallacy_cot", "x", *MODEL)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    with pytest.raises(Exception, match="API key"):
        cli("run", "fallacy_cot", "x", *MODEL, "--debug")


def test_schemes_lists_and_describes(cli):
    assert [each["name"] for each in json.loads(cli("schemes", "--json").out)] == list(catalogue)
    shown = cli("schemes", "fallacy_warm_up").out
    assert all(part in shown for part in ("Pan et al.", "genre", "warm_up --> analyze"))


@pytest.mark.slow
def test_help_and_schemes_import_nothing_heavy():
    code = """
import contextlib, sys
from rhetograph.interfaces.cli import main
for arguments in (["--help"], ["schemes"], ["schemes", "fallacy_warm_up"]):
    with contextlib.suppress(SystemExit):
        main(arguments)
    assert arguments != ["--help"] or "langgraph" not in sys.modules
assert not {"torch", "transformers", "chromadb", "sklearn"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warm_up --> analyze" in done.stdout
