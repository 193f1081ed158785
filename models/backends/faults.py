"""Sorting a provider's exceptions: wait and send again, refuse this prompt, or stop.

LangChain's own error types count first, then the HTTP status, and the wording last.
"""

import os
import random
import re
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any

from langchain_core import exceptions as standard

from ...schemas.errors import Cause, InputError, ModelError, PromptTooLongError
from ..scope import current_scope
from .providers import key_of

ATTEMPTS = 3
LONGEST_WAIT = 60.0
_FIRST_WAIT = 0.5

_BY_TYPE: dict[type[Exception], Cause] = {
    standard.ModelAuthenticationError: "key",
    standard.ModelPermissionDeniedError: "key",
    standard.ModelNotFoundError: "model",
    standard.ModelRateLimitError: "rate_limit",
    standard.ModelTimeoutError: "timeout",
    standard.ModelConnectionError: "unreachable",
    standard.ModelAPIError: "server",
    standard.IncompleteStreamError: "server",
}
_BY_STATUS: dict[int | None, Cause] = {
    **{401: "key", 402: "quota", 403: "key", 404: "model", 408: "timeout", 429: "rate_limit"},
    **dict.fromkeys((200, 409, 421, 424, 425, 499, *range(500, 600)), "server"),
}
_OVERLONG = re.compile(
    r"context[_ ](?:length|size|window)|(?:prompt|input) is too long|too many (?:input )?tokens"
    r"|maximum model length|string_above_max_length|request too large|input token count",
    re.I,
)
_QUOTA = re.compile(
    r"insufficient_quota|exceeded your current quota|billing_|credit balance|per[ _]?day"
    r"|(?:api|workspace) usage limits?|spend(?:ing)?[_ ](?:cap|limit)",
    re.I,
)
_PASSES = re.compile(r"per[ _]?min|retry in|retryDelay", re.I)
_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management|exists risk)|invalid_prompt|moderation|flagged"
    r"|data_inspection_failed|inappropriate content|prohibited_content|safety (?:system|check)",
    re.I,
)
_BAD_KEY = re.compile(r"api.key.(?:not valid|invalid|expired)|incorrect api key|credentials", re.I)
_ADVICE: dict[Cause, str] = {
    "quota": "The quota for {model} is used up: {detail}. Add credit, or use another model.",
    # The server's own words are left out, since they may quote part of the key.
    "key": "{model} rejected the API key{http}. Check {key}, and that it may use this model.",
    "model": "{model} was not found: {detail}. Check its name and the base URL.",
    "rate_limit": "{model} is at its rate limit: {detail}. Wait, or lower the concurrency.",
    "timeout": "{model} timed out. Try again, or raise the timeout option.",
    "unreachable": "Couldn't connect to {model}. Check that the server is running, and its "
    "address.",
    "server": "{model} failed{with_http}: {detail}. Try again later.",
    "request": "{model} rejected the request{http}: {detail}.",
}


def status_of(error: BaseException) -> int | None:
    """The HTTP status, wherever its library keeps it, or the one in the body of a 200."""
    found: list[Any] = []
    for each in _chain(error):
        response = getattr(each, "response", None)
        found += [getattr(each, "status_code", None), getattr(each, "code", None)]
        if isinstance(response, dict):
            found.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
        found += [arg.get("code") for arg in each.args if isinstance(arg, dict)]
    statuses = [each for each in found if isinstance(each, int) and 200 <= each < 600]
    return next((each for each in statuses if each != 200), 200 if statuses else None)


def complaint(error: BaseException) -> str:
    """All that the server said: its message, and its code and parameter, which are in the body."""
    return " ".join(f"{each} {getattr(each, 'body', '')}"[:4000] for each in _chain(error))


def is_filtered(error: BaseException) -> bool:
    """Whether the provider's content filter turned the prompt away."""
    turned_away = status_of(error) in (400, 403, 422, 451) and _FILTERED.search(complaint(error))
    return isinstance(error, standard.ModelRefusalError) or bool(turned_away)


def explain(error: Exception, model: str, *, remote: bool = False) -> InputError | ModelError:
    """Our error for a provider's. From a `remote` model, an unreadable reply may pass."""
    status, said = status_of(error), complaint(error)
    body: Any = getattr(error, "body", None)
    message = body.get("message") if isinstance(body, dict) else None
    detail = redact(str(message or error) or type(error).__name__)[:400].rstrip(".")
    cause = _cause(error, status, said)
    # A rate limit may say "too many tokens", and passes, unless one request is above it.
    above_limit = cause == "rate_limit" and re.search("request too large", said, re.I)
    worded = cause in (None, "server") and _OVERLONG.search(said)
    if isinstance(error, standard.ContextOverflowError) or status == 413 or above_limit or worded:
        return PromptTooLongError(
            f"The prompt is too long for the context window of {model}: {detail}. "
            "Shorten the text, or use a model with a larger window."
        )
    if cause is None and not status:
        unusable = f"{model} gave no usable reply ({type(error).__name__}: {detail})."
        return ModelError(unusable, "server" if remote else "request")
    http = {"http": f" (HTTP {status})", "with_http": f" with HTTP {status}"}
    words = {name: text if status else "" for name, text in http.items()}
    advice = _ADVICE[cause or "request"].format(
        model=model, detail=detail, key=key_of(model), **words
    )
    return ModelError(advice, cause or "request")


def _cause(error: Exception, status: int | None, said: str) -> Cause | None:
    kinds = " ".join(type(each).__name__ for each in _chain(error))
    cause: Cause | None = next((c for kind, c in _BY_TYPE.items() if isinstance(error, kind)), None)
    cause = _BY_STATUS.get(status) if cause in (None, "server") and status else cause
    # A 429 stands for both a minute's limit and an empty account.
    if (quota := _QUOTA.search(said)) and (
        re.search("per.?day", said, re.I) or not _PASSES.search(said)
    ):
        return "quota" if cause == "rate_limit" or "day" not in quota[0].lower() else cause
    if cause:
        return cause
    if _BAD_KEY.search(said):
        return "key"
    if "Connect" in kinds:
        return "unreachable"
    return "timeout" if "Timeout" in kinds else None


def retry_wait(error: Exception, fault: InputError | ModelError, attempts: int) -> float | None:
    """Seconds to wait before trying again, or None if that is no use after so many attempts."""
    if not (isinstance(fault, ModelError) and fault.passing):
        return None
    wait = _retry_after(error)
    if wait is None:
        wait = _FIRST_WAIT * 2 ** (attempts - 1) * random.uniform(1, 1.25)
    if fault.cause == "rate_limit":
        current_scope().gate.slow_down(min(wait, LONGEST_WAIT))
    return wait if attempts < ATTEMPTS and wait <= LONGEST_WAIT else None


def redact(text: str) -> str:
    """`text` without the keys in the environment, or anything that looks like a key."""
    for name, value in os.environ.items():
        if re.search(r"_(?:KEY|TOKEN|SECRET|KEY_ID|BEDROCK)$", name) and len(value) >= 8:
            text = text.replace(value, "[key]")
    text = re.sub(r"(?<=://)[^/@\s]+@", "", text)
    return re.sub(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+", "[key]", text)


def _chain(error: BaseException) -> Iterator[BaseException]:
    """LangChain's packages wrap the errors of their SDKs."""
    each: BaseException | None = error
    for _ in range(4):
        if each is not None:
            yield each
            each = each.__cause__


def _retry_after(error: Exception) -> float | None:
    if stated := re.search(r"(?:retry|try again) in (\d+(?:\.\d+)?)s", complaint(error)):
        return float(stated[1])
    responses = (getattr(each, "response", None) for each in _chain(error))
    headers: Any = next(filter(None, (getattr(each, "headers", None) for each in responses)), {})
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        value = headers["retry-after"]
        if re.fullmatch(r"[\d.]+", value):
            return float(value)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
