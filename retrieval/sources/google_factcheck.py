"""Published fact checks, through Google's Fact Check Tools."""

from typing import Any

from ..evidence import Hit, Page, Skip
from ..index.words import keywords
from .asking import get_json, setting

_URL = "https://factchecktools.googleapis.com/v1alpha1/claims:search"
_MOST_REQUESTS = 3
_FORBIDDEN = "Check GOOGLE_FACTCHECK_API_KEY, and that its project has the Fact Check Tools API."


class GoogleFactCheck:
    name = "google_factcheck"

    def search(self, query: str, count: int, skip: Skip) -> list[Hit]:
        url = setting("RHETOGRAPH_GOOGLE_FACTCHECK_URL", _URL)
        asked: dict[str, Any] = {
            "key": setting("GOOGLE_FACTCHECK_API_KEY"),
            "query": " ".join(keywords(query)) or query,
            "languageCode": "en",
            "pageSize": count,
        }
        pages: list[Page] = []
        for _ in range(_MOST_REQUESTS):
            reply = get_json(url, asked, _FORBIDDEN)
            pages += [
                _page(claim["text"], review)
                for claim in reply.get("claims", ())
                for review in claim.get("claimReview", ())
                if claim.get("text") and review.get("textualRating") and review.get("url")
            ]
            if len(pages) >= count or not reply.get("nextPageToken"):
                break
            asked["pageToken"] = reply["nextPageToken"]
        return [Hit(page, 0, len(page.text)) for page in pages if not skip(page)][:count]


def _page(claim: str, review: Any) -> Page:
    """The rating is of their claim, which may be the opposite of ours, so the two stay together."""
    text = f"Claim: {' '.join(claim.split())}\nRating: {' '.join(review['textualRating'].split())}"
    title = review.get("title") or review.get("publisher", {}).get("name")
    return Page(text, review["url"], title, review.get("reviewDate", "")[:10] or None)
