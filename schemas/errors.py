"""The errors that Rhetograph raises. Each message names the cause and the cure."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

from pydantic import ValidationError

_MOST_FAULTS = 10

Cause = Literal[
    "key", "quota", "unreachable", "timeout", "rate_limit", "server", "model", "request"
]


# LangGraph's server shows a caller the message of a RuntimeError, and hides that of an Exception.
class RhetographError(RuntimeError):
    """The base of every error that Rhetograph raises on purpose."""


class InputError(RhetographError):
    """A text, file, name or option that can't be used as given."""


class PromptTooLongError(InputError):
    """A prompt that doesn't fit the model's window. A shorter one may."""


class ModelError(RhetographError):
    """A model that couldn't be loaded or reached, or that turned the request down."""

    def __init__(self, message: str, cause: Cause = "model") -> None:
        super().__init__(message)
        self.cause: Cause = cause

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.cause in ("unreachable", "timeout", "rate_limit", "server")


class StoreError(RhetographError):
    """A store that can't be opened, read or written."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that isn't among `known`, which suggests the nearest."""
    names = sorted(known)
    name = name[:100] + "…" if isinstance(name, str) and len(name) > 100 else name
    nearest = get_close_matches(str(name), names, n=1)
    cure = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names)}."
    return InputError(f"Unknown {kind} {name!r}. {cure}")


def invalid(what: str, error: ValidationError) -> InputError:
    """The error for a failed validation. It names each field, and never repeats the value."""
    faults: list[str] = []
    for fault in error.errors(include_input=False)[:_MOST_FAULTS]:
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        faults.append((f"{field.lstrip('.')[:200]}: {message}" if field else message)[:1000])
    if error.error_count() > _MOST_FAULTS:
        faults.append(f"and {error.error_count() - _MOST_FAULTS:,} more")
    return InputError(f"Invalid {what}: {'; '.join(faults)}.")
