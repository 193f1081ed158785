"""The online sources, against a loopback server that answers as their documentation says."""

import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from rhetograph.graphs import build
from rhetograph.retrieval.sources.opening import check_served
from rhetograph.schemas import InputError
from support.judges import FALSE, TRUE
from support.server import Response

KEY = "k3y-for-the-test-0123456789"
EMPTY = {
    "wikipedia": {"query": {"search": []}},
    "searxng": {"results": [], "unresponsive_engines": []},
    "google_factcheck": {},
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(query | {"path": urlsplit(self.path).path})
        self.server.agent = self.headers["User-Agent"]
        reply = self.server.respond(query)
        reply = reply if isinstance(reply, Response) else Response(reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def service(judges, monkeypatch):
    """All three sources are this server. `respond(query)` gives JSON or a `Response`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    for name in EMPTY:
        monkeypatch.setenv(f"RHETOGRAPH_{name.upper()}_URL", f"{server.url}/api")
    monkeypatch.setenv("GOOGLE_FACTCHECK_API_KEY", KEY)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def verify(source, claim=FALSE):
    return build("verify", evidence=[source]).invoke({"text": claim})


def test_wikipedia_pages_on_and_drops_the_terms_that_a_false_claim_adds(service):
    def respond(query):
        if "titles" in query:
            page = {"title": query["titles"], "missing": True}
            found = {"title": "Tarn Bridge", "extract": f"It is old.\n\n{TRUE}"}
            return {"query": {"pages": [found if query["titles"] == found["title"] else page]}}
        if "700" in query["srsearch"]:
            return EMPTY["wikipedia"]
        if "sroffset" not in query:
            return {"continue": {"sroffset": 1}, "query": {"search": [{"title": "Gone"}]}}
        rows = [{"title": "Tarn Bridge", "timestamp": "2024-05-01T10:00:00Z"}]
        return {"warnings": {"main": "Not fatal."}, "query": {"search": rows}}

    service.respond = respond
    [cited] = verify("wikipedia")["citations"]
    assert (cited["quote"], cited["date"]) == (TRUE, "2024-05-01")
    assert cited["source"] == f"{service.url}/wiki/Tarn_Bridge"
    assert service.agent.startswith("Rhetograph/")


def test_searxng_sends_no_command_and_fetches_no_private_page(service):
    result = {"url": f"{service.url}/inner", "title": "Bridges", "content": TRUE}
    service.respond = lambda query: {"results": [result] if query["pageno"] == "1" else []}
    assert verify("searxng", f"!!g {FALSE}")["citations"][0]["quote"] == TRUE
    assert {(each["path"], each["q"]) for each in service.asked} == {("/api/search", f"g {FALSE}")}


def test_searxng_reads_a_public_page_in_place_of_its_snippet(service, site):
    result = {"url": "https://news.example/shop", "content": "The shop…"}
    service.respond = lambda query: {"results": [result]}
    claim = "The shop opens at nine and closes at five."
    assert verify("searxng", claim)["citations"][0]["quote"] == claim


def test_a_snippet_of_a_fact_check_is_no_support(service):
    result = {"url": f"{service.url}/inner", "title": "Fact check: bridges", "content": FALSE}
    service.respond = lambda query: {"results": [result]}
    assert verify("searxng")["label"] == "unverified"


@pytest.mark.parametrize(
    ("rating", "claim", "label"),
    [
        ("False", FALSE, "refuted"),
        ("True", FALSE, "supported"),
        ("Half true", FALSE, "unverified"),
        ("False", TRUE, "unverified"),
    ],
)
def test_google_rates_its_own_claim(service, rating, claim, label):
    review = {"url": "https://checks.example/1", "title": FALSE, "textualRating": rating}
    last = {"claims": [{"text": FALSE, "claimReview": [review]}]}
    service.respond = lambda query: last if "pageToken" in query else {"nextPageToken": "2"}
    assert verify("google_factcheck", claim)["label"] == label


@pytest.mark.parametrize("source", EMPTY)
def test_an_empty_reply_is_unverified_and_a_short_rate_limit_is_waited_out(service, source):
    busy = Response(b"", 429, {"Retry-After": 0})
    service.respond = lambda query: EMPTY[source] if service.asked[1:] else busy
    result = verify(source)
    assert result["label"] == "unverified"
    assert result["searched"] == [{"source": source, "found": 0, "error": None}]


@pytest.mark.parametrize("source", EMPTY)
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response({"error": {"code": "busy", "info": "Search is too busy."}}), "too busy"),
        (Response(b"Set a user agent.", 403), "403"),
        (Response(b"", 429, {"Retry-After": 3600}), "rate limit"),
        (Response(b"", 302, {"Location": "/elsewhere"}), "302"),
        (Response(b"<html>Sign in</html>"), "no JSON"),
    ],
)
def test_a_fault_is_named_and_is_no_verdict(service, source, reply, cause):
    service.respond = lambda query: reply
    result = verify(source)
    assert (result["status"], result["label"], len(service.asked)) == ("failed", None, 1)
    assert cause in result["searched"][0]["error"]


def test_an_outage_of_searxngs_engines_is_a_fault(service):
    service.respond = lambda query: {"results": [], "unresponsive_engines": [["a", "timeout"]]}
    assert verify("searxng")["status"] == "failed"


def test_the_key_stays_out_of_results_and_logs(service, caplog):
    caplog.set_level(logging.DEBUG)
    service.respond = lambda query: Response({"error": {"message": f"Bad key {KEY}"}}, 400)
    result = verify("google_factcheck")
    assert service.asked[0]["key"] == KEY and "/api?" in caplog.text
    assert KEY not in json.dumps(result) + caplog.text


def test_a_server_sends_claims_only_to_the_sources_on_its_list(monkeypatch):
    monkeypatch.setenv("RHETOGRAPH_ALLOWED_SOURCES", "wikipedia")
    check_served(["wikipedia", "town"])
    with pytest.raises(InputError, match="RHETOGRAPH_ALLOWED_SOURCES"):
        check_served(["searxng"])


def test_a_langchain_retriever_is_a_source_but_its_generated_answer_is_not():
    class Atlas(BaseRetriever):
        def _get_relevant_documents(self, query):
            answer = Document(FALSE, metadata={"title": "Suggested Answer"})
            return [answer, Document(TRUE, metadata={"link": "https://atlas.example/tarn"})]

    result = build("verify", sources=[Atlas()]).invoke({"text": FALSE})
    assert (result["label"], result["searched"][0]["source"]) == ("refuted", "Atlas")
    assert result["citations"][0]["source"] == "https://atlas.example/tarn"


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ({"answer": FALSE, "results": [{"url": "https://a.example", "content": TRUE}]}, "refuted"),
        (str([{"link": "https://a.example", "snippet": TRUE}]), "refuted"),
        (f"No search results found for '{FALSE}'.", "unverified"),
        ({"error": TimeoutError("slow")}, None),
        ("HTTPError('429 Too Many Requests')", None),
    ],
)
def test_the_shapes_that_search_tools_return(reply, label):
    result = build("verify", sources=[lambda query: reply]).invoke({"text": FALSE})
    assert result["label"] == label
    assert all(each["source"] == "https://a.example" for each in result["citations"])
