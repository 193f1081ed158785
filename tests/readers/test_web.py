"""Every request here ends in a stub transport: no socket is opened."""

import gzip
import socket
import threading

import httpx
import pytest

from rhetograph.readers.documents import web
from rhetograph.readers.documents.addresses import is_public
from rhetograph.schemas import InputError

PUBLIC = "93.184.216.34"


def reply(body=b"Some words.", status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))


@pytest.fixture
def site(monkeypatch):
    """Stands in for the resolver and the network, and gives the list of requests sent."""

    def serve(answer, resolve=lambda host, port: [PUBLIC]):
        sent = []

        def handle(request):
            sent.append(request)
            return answer(request)

        transport = httpx.MockTransport(handle)
        monkeypatch.setattr(web, "resolve", resolve)
        monkeypatch.setattr(web, "open_client", lambda direct: httpx.Client(transport=transport))
        return sent

    return serve


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.7", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "192.0.0.8", "::", "::1", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1", "ff0e::1"),
    ],
)
def test_a_private_address_is_refused_before_any_request(site, address):
    sent = site(lambda request: reply(), lambda host, port: [PUBLIC, address])
    with pytest.raises(InputError, match="private or loopback"):
        web.read_url("http://news.example/story")
    assert sent == []


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", f"64:ff9b::{PUBLIC}"])
def test_public_addresses_pass(address):
    assert is_public(address)


def test_the_address_that_was_checked_is_the_one_connected_to(site):
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    sent = site(lambda request: reply(), lambda host, port: next(answers))
    document = web.read_url("https://me:secret@news.example:8443/a?b=c")
    assert (document.text, document.source) == ("Some words.", "https://news.example:8443/a?b=c")
    (request,) = sent
    assert (request.url.host, request.url.port) == (PUBLIC, 8443)
    assert request.headers["host"] == "news.example:8443"
    assert request.extensions["sni_hostname"] == "news.example"


def test_the_next_address_is_tried_when_one_is_unreachable(site):
    def answer(request):
        if request.url.host != PUBLIC:
            raise httpx.ConnectError("no route")
        return reply()

    site(answer, lambda host, port: ["2606:2800:220:1::1", PUBLIC])
    assert web.read_url("http://news.example").text == "Some words."


@pytest.mark.parametrize(
    ("target", "cause"),
    [("http://inside.example/", "private or loopback"), ("file:///notes.txt", "isn't an http")],
)
def test_every_redirect_is_checked(site, target, cause):
    hosts = {"news.example": [PUBLIC], "inside.example": ["10.0.0.1"]}
    sent = site(lambda request: reply(status=302, location=target), lambda host, port: hosts[host])
    with pytest.raises(InputError, match=cause):
        web.read_url("http://news.example/")
    assert len(sent) == 1


def test_a_relative_redirect_stays_on_the_named_host(site):
    pages = {
        "/old": reply(status=301, location="/new.md"),
        "/new.md": reply(gzip.compress(b"Some *words*."), content_encoding="gzip"),
    }
    sent = site(lambda request: pages[request.url.path])
    assert web.read_url("http://news.example/old").text == "Some words."
    assert [request.headers["host"] for request in sent] == ["news.example"] * 2


def test_the_user_may_name_a_private_address(site):
    site(lambda request: reply(), lambda host, port: ["10.0.0.1"])
    assert web.read_url("http://inside.example/", allow_private=True).text == "Some words."


def test_a_file_is_never_opened(site, tmp_path):
    sent = site(lambda request: reply())
    path = tmp_path / "notes.txt"
    path.write_text("Private words.")
    for value in (str(path), path.as_uri()):
        with pytest.raises(InputError, match="starts with http"):
            web.read_url(value)
    assert sent == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: reply(status=302, location="/again"), "more than 5 times"),
        (lambda: reply(status=404), "HTTP 404"),
        (lambda: reply(content_type="video/mp4"), "video/mp4"),
        (lambda: reply(content_length="20000001"), "larger than 20 MB"),
        (lambda: reply(bytes(20_000_001)), "larger than 20 MB"),
        (lambda: reply(gzip.compress(bytes(30_000_000), 1), content_encoding="gzip"), "20 MB"),
        (lambda: reply(gzip.compress(b"Some words.")[:-9], content_encoding="gzip"), "cut off"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_cause(site, answer, cause):
    site(lambda request: answer())
    with pytest.raises(InputError, match=cause):
        web.read_url("http://news.example/")


def test_an_unknown_host_is_named(site):
    def resolve(host, port):
        raise socket.gaierror

    site(lambda request: reply(), resolve)
    with pytest.raises(InputError, match=r"host of http://nowhere\.example/ wasn't found"):
        web.read_url("http://nowhere.example/")


def test_a_server_that_never_finishes_is_given_up_on(site, monkeypatch):
    over = threading.Event()
    site(lambda request: over.wait(60) and reply())
    monkeypatch.setattr(web, "MAX_SECONDS", 0.05)
    with pytest.raises(InputError, match="didn't answer in time"):
        web.read_url("http://news.example/")
    over.set()
