import io
import json
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from langchain_core.messages import convert_to_messages
from rich.console import Console

from rhetograph.interfaces.terminal import check as check_terminal
from rhetograph.schemas import CheckResult
from support.chatting import relayed
from support.processes import BIN
from support.reviewer import ARTICLE, INSULT, JUDGE, PLAIN, POPULAR, fenced, judge, reviewer
from support.server import fault

MODEL = ("--model", "openai:fake", "--set", "detector=fallacy_definitions")
MARKUP = '<script>document.title="x"</script> <img src=x> </mark> [bold]{{ 7*7 }} \x1b[2J &amp;'


@pytest.fixture
def check(cli, server):
    """Runs the command on a text, against a server that answers as `reviewer` does."""

    def run(*arguments, text=ARTICLE, replies=None):
        model = reviewer(replies)
        server.respond = lambda request: model.invoke(convert_to_messages(request["messages"])).text
        return cli("check", *arguments, *MODEL, stdin=text.encode())

    return run


def refusing(messages):
    return "I can't help with that." if PLAIN in fenced(messages, "focus") else judge(messages)


def test_the_text_is_shown_with_its_findings_marked_even_without_colour(check):
    outcome = check("-", "--topic", "tonics", replies={JUDGE: refusing})
    shown = " ".join(outcome.out.split())
    assert outcome.code == 0
    assert f"[{POPULAR}](1) (1) Ad populum fallacy Sales don't show that it works." in shown
    assert "Only a [brainless parrot](2) would doubt it. (2) Name calling" in shown
    assert f"{PLAIN} (!) Not checked for fallacy." in shown
    assert "Fallacies 1 found, but not fully checked" in shown
    assert "Stance For" in shown and "checks no facts" in shown
    assert "found Ad populum" in outcome.err


def test_json_is_the_result_alone(check, tmp_path):
    (path := tmp_path / "tonic.md").write_text(ARTICLE.replace("Everyone", "*Everyone*"))
    outcome = check(path, "--json", "--checks", "fallacy")
    result = CheckResult(**json.loads(outcome.out))
    assert (result.text, [finding.quote for finding in result.findings]) == (ARTICLE, [POPULAR])


def test_the_users_own_url_may_be_on_their_machine(check, tmp_path):
    (tmp_path / "tonic.txt").write_text(ARTICLE)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as site:
        threading.Thread(target=site.handle_request, daemon=True).start()
        outcome = check(f"http://127.0.0.1:{site.server_port}/tonic.txt", "--json")
    assert json.loads(outcome.out)["text"] == ARTICLE


def test_markup_and_control_codes_stay_text_in_the_terminal(check):
    outcome = check("-", text=f"Everyone says {MARKUP}")
    assert "[bold]{{ 7*7 }}" in " ".join(outcome.out.split())
    assert "\x1b" not in outcome.out + outcome.err


def test_a_failed_check_exits_1_and_claims_nothing(cli, server):
    server.script("Hmm.")
    outcome = cli("check", "-", *MODEL, stdin=ARTICLE.encode())
    assert outcome.code == 1
    assert "No verdict" in outcome.out and "None found" not in outcome.out


def test_a_bad_key_is_an_error(cli, server):
    server.script(fault(401))
    outcome = cli("check", "-", *MODEL, stdin=ARTICLE.encode())
    assert (outcome.code, outcome.out) == (1, "")
    assert "API key" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.txt"], "no file"),
        (["a.txt", "--html", "nowhere/page.html"], "can't be written"),
        (["a.txt", "--html", "./a.txt"], "overwrite the document"),
        (["a.txt", "--sensitivity", "extreme"], "'low', 'medium' or 'high'"),
    ],
)
def test_bad_usage_exits_2_before_any_call(check, server, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(ARTICLE)
    outcome = check(*arguments)
    assert (outcome.code, server.requests) == (2, [])
    assert cause in outcome.err


def test_a_terminal_shows_a_finding_far_down_the_text_as_it_arrives(check, monkeypatch):
    screen = io.StringIO()
    terminal = Console(file=screen, force_terminal=True, width=80, height=12, _environ={})
    monkeypatch.setattr(check_terminal, "err", terminal)
    check("-", "--checks", "fallacy", text="\n\n".join([PLAIN] * 8 + [POPULAR]))
    assert POPULAR in screen.getvalue() and "Ad populum" in screen.getvalue()


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_the_calls_in_flight(server, tmp_path):
    asked, over = threading.Event(), threading.Event()
    server.respond = lambda request: asked.set() or (over.wait() and "Hmm.")
    (path := tmp_path / "a.txt").write_text(ARTICLE)
    with subprocess.Popen([BIN / "rhetograph", "check", path, *MODEL]) as process:
        try:
            assert asked.wait(120)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            over.set()
            process.kill()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_real_browser(check, tmp_path):
    from playwright.sync_api import sync_playwright

    text = f"{POPULAR} {MARKUP}\n\n{PLAIN}\n\n{INSULT} {'x' * 200}"
    path = tmp_path / "page.html"
    check(
        "-",
        "--html",
        path,
        text=text,
        replies={JUDGE: refusing, "tell a reader what is wrong": MARKUP},
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(path.as_uri())
        assert requested == [path.as_uri()]
        assert page.locator("script, img").count() == 0
        assert page.locator("article mark").all_text_contents() == [
            f"{POPULAR} {MARKUP}",
            "brainless parrot",
        ]
        assert MARKUP in page.locator("#note-1").text_content()
        assert "checks no facts" in page.inner_text("main")
        assert "declined to answer" in page.inner_text("#unchecked + ul")

        lines = "marks => marks.map(mark => getComputedStyle(mark).textDecorationStyle)"
        assert page.locator("article mark").evaluate_all(lines) == ["solid", "dotted"]

        for _ in range(3):
            page.keyboard.press("Tab")
        for key, focused in (("Enter", "note-1"), ("Tab", ""), ("Enter", "quote-1")):
            page.keyboard.press(key)
            assert page.evaluate("document.activeElement.id") == focused

        for width, in_margin in ((1200, True), (320, False)):
            page.set_viewport_size({"width": width, "height": 700})
            words, note = (page.locator(s).first.bounding_box() for s in (".words", ".note"))
            assert (note["x"] > words["x"] + words["width"]) == in_margin
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_run_shows_a_finding_in_words(cli, server):
    server.respond = relayed(reviewer())
    shown = cli("run", "persuasion_spans", "A brainless parrot.", "--model", "openai:m").out
    assert "“brainless parrot” A jeer." in shown
