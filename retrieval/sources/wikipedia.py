"""Wikipedia, or any MediaWiki with the TextExtracts extension."""

from typing import Any
from urllib.parse import quote, urljoin

import httpx

from ..evidence import Hit, Page, Skip
from ..index.words import keywords
from .asking import get_json, setting
from .picking import best_passages

_ARTICLES = 3
_MOST_REQUESTS = 3
_LONGEST_QUERY = 300
_FORBIDDEN = "Wikipedia wants to know who asks: set RHETOGRAPH_CONTACT to an email address or URL."


class Wikipedia:
    name = "wikipedia"

    def search(self, query: str, count: int, skip: Skip) -> list[Hit]:
        api = setting("RHETOGRAPH_WIKIPEDIA_URL", "https://en.wikipedia.org/w/api.php")
        rows = next(filter(None, (_found(api, terms) for terms in _queries(query))), [])
        pages = filter(None, (_article(api, row) for row in rows))
        return best_passages(pages, query, count, skip)


def _queries(claim: str) -> list[str]:
    """Every term must match, and a false claim has terms that the right article lacks."""
    words = keywords(claim)
    plain = [word for word in words if not word[0].isdigit()]
    names = [word for word in plain if word[0].isupper()]
    attempts = (words[:10], names[:4] if len(names) > 1 else plain[:3], (names or plain)[:2])
    return list(dict.fromkeys(" ".join(each)[:_LONGEST_QUERY] for each in attempts if each))


def _found(api: str, terms: str) -> list[Any]:
    rows: list[Any] = []
    onward: dict[str, Any] = {}
    for _ in range(_MOST_REQUESTS):
        reply = _ask(api, {"list": "search", "srsearch": terms, "srlimit": _ARTICLES} | onward)
        rows += reply["query"]["search"]
        if len(rows) >= _ARTICLES or not (onward := reply.get("continue", {})):
            break
    return rows[:_ARTICLES]


def _article(api: str, row: Any) -> Page | None:
    # Whole articles come one a request.
    wanted = {"prop": "extracts", "explaintext": 1, "exsectionformat": "plain"}
    page = _ask(api, wanted | {"titles": row["title"]})["query"]["pages"][0]
    if not page.get("extract"):
        return None
    site = str(httpx.URL(api).copy_with(userinfo=b""))
    url = urljoin(site, "/wiki/" + quote(page["title"].replace(" ", "_"), safe="/:(),"))
    return Page(page["extract"], url, page["title"], row.get("timestamp", "")[:10] or None)


def _ask(api: str, query: dict[str, Any]) -> Any:
    return get_json(
        api, {"action": "query", "format": "json", "formatversion": 2} | query, _FORBIDDEN
    )
