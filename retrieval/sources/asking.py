"""One request to a search service. Whatever goes wrong is a `SourceError` without the key."""

import json
import logging
import os
import re
import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import httpx

from ..evidence import SourceError

SECONDS = 20.0
LONGEST_WAIT = 10.0

_USUAL_WAIT = 5.0
_MOST_BYTES = 10_000_000


class _WithoutKeys(logging.Filter):
    """httpx logs each URL, and Google takes its key there."""

    def filter(self, record: logging.LogRecord) -> bool:
        if "key=" in (message := record.getMessage()):
            record.msg, record.args = re.sub(r"(?<=[?&]key=)[^&\s]+", "[key]", message), ()
        return True


logging.getLogger("httpx").addFilter(_WithoutKeys())


def setting(name: str, default: str | None = None) -> str:
    """An address or a key. Those come from the environment, and never from a call."""
    if not (value := os.environ.get(name, "").strip() or default):
        raise SourceError(f"{name} isn't set.")
    return value


def get_json(url: str, query: Mapping[str, Any], if_forbidden: str) -> dict[str, Any]:
    """The JSON object at `url`. A rate limit is waited out once, and no redirect is followed."""
    response, body = _get(url, query)
    if response.status_code == 429:
        after = response.headers.get("retry-after", "")
        if (wait := float(after) if after.isdecimal() else _USUAL_WAIT) <= LONGEST_WAIT:
            time.sleep(wait)
            response, body = _get(url, query)
    try:
        reply: Any = json.loads(body)
    except ValueError:
        reply = None
    said = _error_in(reply)
    if not response.is_success:
        cures = {403: if_forbidden, 429: "Its rate limit is reached. Try again later."}
        parts = (f"It answered HTTP {response.status_code}.", said, cures.get(response.status_code))
        raise SourceError(" ".join(filter(None, parts)))
    if not isinstance(reply, dict):
        raise SourceError("Its reply was no JSON object. Check its address.")
    if said:
        raise SourceError(f"It answered with an error. {said}")
    return reply


def _get(url: str, query: Mapping[str, Any]) -> tuple[httpx.Response, bytes]:
    contact = os.environ.get("RHETOGRAPH_CONTACT", "").strip() or "a fact-checking tool"
    agent = f"Rhetograph/{version('rhetograph')} ({contact}) httpx/{httpx.__version__}"
    deadline, body = time.monotonic() + SECONDS, bytearray()
    try:
        headers = {"User-Agent": agent}
        with httpx.stream("GET", url, params=query, headers=headers, timeout=SECONDS) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise SourceError(f"Its reply was larger than {_MOST_BYTES // 10**6} MB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (TimeoutError, httpx.TimeoutException):
        raise SourceError(f"It didn't answer within {SECONDS:g} seconds.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = type(error).__name__
        raise SourceError(f"It couldn't be reached ({cause}). Check its address.") from None
    return response, bytes(body)


def _error_in(reply: Any) -> str | None:
    if not (isinstance(reply, dict) and (error := reply.get("error"))):
        return None
    if isinstance(error, dict):
        error = error.get("info") or error.get("message") or error.get("code")
    return f"It said: {str(error).rstrip('.')}."
