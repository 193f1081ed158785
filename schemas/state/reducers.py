"""Reducers for the fields that parallel branches write.

Writing a field's own value back changes nothing, so a whole state can be edited and sent again.
None empties a field.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from ..errors import InputError


def add_warnings(known: list[str] | None, new: list[str] | None) -> list[str]:
    """Add the warnings that aren't there yet."""
    if new is None:
        return []
    if not isinstance(new, list) or not all(isinstance(each, str) for each in new):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError("Invalid state: warnings: give a list of strings.")
    return list(dict.fromkeys([*(known or ()), *new]))


@cache
def merge_by(*keys: str) -> Callable[[list[Any] | None, list[Any] | None], list[Any]]:
    """A reducer like `add_messages`: an item replaces the one with the same `keys`, or is added."""

    def merge(known: list[Any] | None, new: list[Any] | None) -> list[Any]:
        if new is None:
            return []
        try:
            merged = {tuple(item[key] for key in keys): item for item in (*(known or ()), *new)}
        except (KeyError, TypeError):
            wanted = " and ".join(keys)
            raise InputError(f"Invalid state: give a list of dicts, each with {wanted}.") from None
        return list(merged.values())

    return merge


def add_rounds(known: list[Any] | None, new: list[Any] | None) -> list[Any]:
    """Add the rounds whose `id` is new. A finished call's rounds have no ids, and replace all."""
    if new is None:
        return []
    if not isinstance(new, list) or not all(isinstance(each, dict) for each in new):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError("Invalid state: rounds: give a list of dicts.")
    if new and not any("id" in each for each in new):
        return new
    merged = {each.get("id", at): each for at, each in enumerate([*(known or ()), *new])}
    return list(merged.values())
