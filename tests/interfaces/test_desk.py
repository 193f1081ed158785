"""The web page and its API, on a real server with a fake encoder."""

import json
import shutil
import socket
import threading
import time

import httpx
import pytest
import uvicorn

from rhetograph.interfaces.web.app import create_app
from rhetograph.interfaces.web.desk import Desk
from support.scanning import INSULT, LOADED, PLAIN, TEXT, quotes


@pytest.fixture
def serve(encoder):
    running = []

    def start(token=None):
        listener = socket.create_server(("127.0.0.1", 0))
        config = uvicorn.Config(create_app(Desk("desk", {}), token), log_level="error", ws="none")
        server = uvicorn.Server(config)
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        running.append(server)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        return httpx.Client(base_url=url, trust_env=False, timeout=60)

    yield start
    for server in running:
        server.should_exit = True


@pytest.fixture
def client(serve):
    return serve()


def test_a_check_streams_is_kept_corrected_downloaded_and_deleted(client):
    headers = {"Accept": "application/x-ndjson"}
    response = client.post(
        "/api/checks", json={"text": f"=1+1 {INSULT}\n\n{LOADED}"}, headers=headers
    )
    events = [json.loads(line) for line in response.iter_lines()]
    kinds = [next(iter(event)) for event in events if "progress" not in event]
    assert kinds == ["document", "finding", "finding", "check"]
    path = f"/api/checks/{events[-1]['check']['id']}"
    assert "\"'=1+1 " in client.get(f"{path}/csv").text
    made = client.post("/api/corrections", json={"quote": INSULT}).json()
    assert quotes(client.get(f"{path}/json").json()) == [("loaded_language", LOADED)]
    assert "Rejected" in client.get(f"{path}/html").text
    client.delete(f"/api/corrections/{made['id']}")
    assert len(client.get(path).json()["result"]["findings"]) == 2
    assert len(client.get("/api/checks").json()) == 1
    client.delete(path)
    assert client.get(path).status_code == 404


def test_libraries_are_managed(client):
    client.post("/api/libraries/town/documents", params={"name": "../a.md"}, content=PLAIN)
    (library,) = client.get("/api/libraries").json()
    assert [each["source"] for each in library["documents"]] == ["../a.md"]
    removed = client.delete("/api/libraries/town/documents", params={"source": "../a.md"})
    assert removed.json() == {"removed": ["../a.md"]}
    client.delete("/api/libraries/town")
    assert client.get("/api/options").json()["evidence"] == []


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"json": {"text": ""}}, 400, "empty"),
        ({"json": {"text": "a" * 200_001}}, 400, "200,000"),
        ({"json": {"text": PLAIN, "model": "openai:x"}}, 400, "model"),
        ({"json": {"text": PLAIN, "evidence": ["wikipedia"]}}, 400, "Unknown evidence"),
        ({"content": b"{"}, 400, "JSON"),
        ({"content": b" " * 4_000_001}, 413, "4 MB"),
        ({"json": {"text": PLAIN}, "headers": {"Host": "other.example"}}, 403, "localhost"),
        (
            {"json": {"text": PLAIN}, "headers": {"Origin": "http://localhost:1"}},
            403,
            "other sites",
        ),
    ],
)
def test_bad_requests_are_refused(client, sent, status, cause):
    response = client.post("/api/checks", **sent)
    assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_a_private_address_is_not_fetched(client):
    response = client.post("/api/checks", json={"url": str(client.base_url)})
    assert "private or loopback" in response.json()["error"]


def test_a_token_guards_everything(serve):
    client = serve("t" * 20)
    assert {client.get(path).status_code for path in ("/", "/api/checks", "/?token=x")} == {401}
    assert client.get("/api/checks", headers={"Authorization": "Bearer " + "t" * 20}).json() == []
    assert client.get("/?token=" + "t" * 20, follow_redirects=True).status_code == 200


def test_a_check_stops_when_its_client_leaves(client, encoder, monkeypatch):
    left, read = threading.Event(), encoder.read
    monkeypatch.setattr(encoder, "read", lambda *a, **k: left.wait(30) and read(*a, **k))
    text, headers = f"{PLAIN}\n\n" * 3000, {"Accept": "application/x-ndjson"}
    with client.stream("POST", "/api/checks", json={"text": text}, headers=headers) as response:
        next(line for line in response.iter_lines() if "loading" in line)
    time.sleep(0.3)
    left.set()
    time.sleep(1)
    assert encoder.characters < len(text) / 10 and client.get("/api/checks").json() == []


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_at_phone_width(client):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, errors = browser.new_page(viewport={"width": 360, "height": 740}), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(str(client.base_url))
        page.get_by_label("Paste an article").fill(
            f"Al: 😀 <b>Hi</b>. {INSULT}\nBo: {LOADED} {PLAIN}"
        )
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("button", name="Reject")).to_have_count(2)
        expect(page.locator("#rows mark.fallacy")).to_have_text(INSULT)
        expect(page.locator("#rows b")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_label("Speaker").select_option("Bo")
        expect(page.locator("#rows mark")).to_have_text([LOADED])
        page.get_by_label("Speaker").select_option("")

        page.get_by_role("button", name="Reject: Ad hominem").press("Enter")
        expect(page.locator("#rows mark.fallacy")).to_have_count(0)
        expect(page.get_by_role("button", name="Undo")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#rows mark.fallacy")).to_have_count(1)
        page.get_by_role("button", name="Mark a missed one").click()
        page.get_by_label("The words").fill(PLAIN)
        page.locator("#label").select_option("fallacy:red_herring")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("note").last).to_contain_text("your verdict, Bo")

        page.get_by_role("link", name="New check").click()
        files = [("<i>a.txt", TEXT.encode()), ("b.pdf", b"%PDF-")]
        given = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files]
        page.locator("#files").set_input_files(given)
        expect(page.locator("#error")).to_contain_text("b.pdf is a damaged PDF")
        expect(page.locator("#past li").first).to_contain_text("<i>a.txt")
        assert errors == []
