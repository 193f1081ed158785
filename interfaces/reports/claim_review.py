"""Verdicts as schema.org ClaimReview, in JSON-LD."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...readers.documents.web import is_url
from ...schemas.saving import save

_RATINGS = {"refuted": 1, "disputed": 2, "supported": 3}


def claim_reviews(
    claims: Iterable[Mapping[str, Any]], appearance: str | None = None
) -> list[dict[str, Any]]:
    """A review of each decided claim. `appearance` is where the claims were made."""
    return [_review(each, appearance) for each in claims if each["label"] in _RATINGS]


def write_reviews(path: Path, reviews: list[dict[str, Any]]) -> None:
    """With `<` escaped, the file can stand in a page's script element as it is."""
    save(path, json.dumps(reviews, indent=2).replace("<", "\\u003c") + "\n")


def _review(claim: Mapping[str, Any], appearance: str | None) -> dict[str, Any]:
    made = {"appearance": _work(appearance)} if appearance and is_url(appearance) else {}
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "claimReviewed": claim["claim"],
        "itemReviewed": {"@type": "Claim", "text": claim.get("quote", claim["claim"])} | made,
        "author": {"@type": "Organization", "name": "Rhetograph (automated)"},
        "datePublished": datetime.now(UTC).date().isoformat(),
        "reviewRating": {
            "@type": "Rating",
            "alternateName": claim["label"].capitalize(),
            "ratingValue": _RATINGS[claim["label"]],
            "bestRating": 3,
            "worstRating": 1,
            "ratingExplanation": claim["explanation"],
        },
        "citation": [
            _work(
                each["source"], name=each["title"], datePublished=each["date"], text=each["quote"]
            )
            for each in claim["citations"]
        ],
    }


def _work(source: str, **fields: str | None) -> dict[str, Any]:
    """A file's path means nothing to a reader elsewhere, and is left out."""
    fields["url"] = source if is_url(source) else None
    return {"@type": "CreativeWork"} | {key: value for key, value in fields.items() if value}
