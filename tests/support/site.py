"""The fixture `site`, which every test may use."""

import httpx
import pytest

from rhetograph.readers.documents import web
from support.reviewer import ARTICLE


@pytest.fixture
def site(monkeypatch):
    """ARTICLE at every address, with no socket opened. Only news.example counts as public."""
    sent = []

    def handle(request):
        sent.append(request)
        body = httpx.ByteStream(ARTICLE.encode())
        return httpx.Response(200, headers={"content-type": "text/plain"}, stream=body)

    def resolve(host, port):
        return ["93.184.216.34" if host == "news.example" else "10.0.0.1"]

    monkeypatch.setattr(web, "resolve", resolve)
    monkeypatch.setattr(
        web, "open_client", lambda direct: httpx.Client(transport=httpx.MockTransport(handle))
    )
    return sent
