"""Turning a provider's exceptions into errors that name the cause, and timing retries."""

import os
import random
import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

from ...schemas.errors import InputError, ModelError, PromptTooLongError
from ..scope import current_scope

ATTEMPTS = 3
LONGEST_WAIT = 60.0
_FIRST_WAIT = 0.5

_OVERLONG = re.compile(
    r"context[_ ](?:length|size|window)|(?:prompt|input) is too long|too many tokens"
    r"|maximum model length|string_above_max_length|request too large",
    re.I,
)
_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|billing_|credit balance", re.I)
_FILTERED = re.compile(r"content[_ ](?:filter|policy|management)|invalid_prompt", re.I)


def status_of(error: BaseException) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def complaint(error: BaseException) -> str:
    """All that the server said: its message, and its code and parameter, which are in the body."""
    return f"{error} {getattr(error, 'body', '')}"


def is_filtered(error: BaseException) -> bool:
    """Whether the provider's content filter turned the prompt away."""
    return status_of(error) == 400 and _FILTERED.search(complaint(error)) is not None


def explain(error: Exception, model: str) -> InputError | ModelError:
    """Our error for a provider's. `model` says which model, and where."""
    status, kind = status_of(error), type(error).__name__
    body: Any = getattr(error, "body", None)
    said = body.get("message") if isinstance(body, dict) else None
    detail = redact(str(said or error) or kind)[:400].rstrip(".")
    if status == 402 or _QUOTA.search(complaint(error)):
        return ModelError(
            f"The quota for {model} is used up: {detail}. Add credit, or use another model.",
            "quota",
        )
    if status in (401, 403):
        # The server's own words are left out, since they may quote part of the key.
        return ModelError(
            f"{model} rejected the API key (HTTP {status}). Check the key, such as "
            "OPENAI_API_KEY, and that it may use this model.",
            "key",
        )
    if status == 413 or _OVERLONG.search(complaint(error)):
        return PromptTooLongError(
            f"The prompt is too long for the context window of {model}: {detail}. "
            "Shorten the text, or use a model with a larger window."
        )
    if status == 404:
        return ModelError(f"{model} was not found: {detail}. Check its name and the base URL.")
    if status == 429:
        return ModelError(
            f"{model} is at its rate limit: {detail}. Wait, or lower the concurrency.", "rate_limit"
        )
    if status == 408 or isinstance(error, TimeoutError) or "Timeout" in kind:
        return ModelError(f"{model} timed out. Try again, or raise the timeout option.", "timeout")
    if isinstance(error, ConnectionError) or "Connect" in kind:
        return ModelError(
            f"Couldn't connect to {model}. Check that the server is running, and its address.",
            "unreachable",
        )
    if status and status >= 500:
        return ModelError(
            f"{model} failed with HTTP {status}: {detail}. Try again later.", "server"
        )
    if status:
        return ModelError(f"{model} rejected the request (HTTP {status}): {detail}.", "request")
    return ModelError(f"{model} gave no usable reply ({kind}: {detail}).", "request")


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
        if re.search(r"_(?:KEY|TOKEN|SECRET)$", name) and len(value) >= 8:
            text = text.replace(value, "[key]")
    text = re.sub(r"(?<=://)[^/@\s]+@", "", text)
    return re.sub(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+", "[key]", text)


def _retry_after(error: Exception) -> float | None:
    headers: Any = getattr(getattr(error, "response", None), "headers", {})
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        value = headers["retry-after"]
        if re.fullmatch(r"[\d.]+", value):
            return float(value)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
