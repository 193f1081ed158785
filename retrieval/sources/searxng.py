"""The web, through a SearXNG server of the user's choice."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...readers.documents.web import read_url
from ...schemas.errors import InputError
from ..evidence import Hit, Page, Skip, SourceError
from .asking import get_json, setting
from .picking import best_passages

_RESULTS = 5
_MOST_REQUESTS = 2
_FORBIDDEN = "Add json to search.formats in the server's settings.yml."


class SearXNG:
    name = "searxng"

    def search(self, query: str, count: int, skip: Skip) -> list[Hit]:
        url = setting("RHETOGRAPH_SEARXNG_URL").rstrip("/").removesuffix("/search") + "/search"
        # A word that starts with one of these is a command, and "!!" redirects off the site.
        words = " ".join(re.sub(r"(?<!\S)[!:<]+", "", query).split())
        results: dict[str, Any] = {}
        for number in range(1, _MOST_REQUESTS + 1):
            reply = get_json(url, {"q": words, "format": "json", "pageno": number}, _FORBIDDEN)
            if not (results or reply["results"]) and reply.get("unresponsive_engines"):
                raise SourceError("It found nothing, and some of its engines didn't answer.")
            results |= {each["url"]: each for each in reply["results"]}
            if len(results) >= _RESULTS or not reply["results"]:
                break
        with ThreadPoolExecutor(_RESULTS) as pool:
            pages = list(pool.map(_page, list(results.values())[:_RESULTS]))
        return best_passages(pages, query, count, skip)


def _page(result: Any) -> Page:
    """The page itself, if it is at a public address and can be read. Else its snippet."""
    url, title = result["url"], result.get("title") or None
    date = (result.get("publishedDate") or "")[:10] or None
    try:
        document = read_url(url)
    except InputError:
        return Page(result.get("content") or "", url, title, date, whole=False)
    return Page(document.text, url, title or document.title, date or document.date)
