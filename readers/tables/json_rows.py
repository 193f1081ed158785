"""JSON Lines and JSON arrays, read one item at a time."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from ...schemas.errors import InputError
from .grid import Record
from .json_shapes import rows_in, with_pieces_joined

_SPACE = re.compile(r"[\s\ufeff\x1a]*")


def json_records(
    path: Path, encoding: str, names: Collection[str], notes: list[str]
) -> Iterator[Record]:
    """The objects of the file, whichever of the two forms it has. A bare string is a text."""
    with path.open(encoding=encoding) as file:
        for line, item in _Scanner(file, path.name).items(lambda x: rows_in(x, names, path, notes)):
            if isinstance(item, dict):
                yield line, with_pieces_joined(item)
            elif item is None or isinstance(item, str):
                yield line, {"text": item}
            else:
                raise InputError(
                    f"Line {line} of {path.name} holds a {type(item).__name__}. Each item must be "
                    'an object such as {"text": "…"}, or a string.'
                )


def _finite(digits: str) -> float | None:
    number = float(digits)
    return number if math.isfinite(number) else None


class _Scanner:
    """A window that moves over the file, so that a long array is never held whole.

    ijson would do that too, but refuses the NaN that Python and pandas write, and tells no line.
    """

    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._decoder = json.JSONDecoder(parse_constant=_finite, parse_float=_finite, strict=False)
        self._window, self._at, self._line = "", 0, 1

    def items(self, unwrap: Callable[[Any], list[Any]]) -> Iterator[tuple[int, Any]]:
        first = True
        while sign := self._peek():
            if sign == "[":
                yield from self._array()
            else:
                line, item = self._value()
                alone = first and not self._peek()
                yield from ((line, row) for row in (unwrap(item) if alone else [item]))
            first = False

    def _array(self) -> Iterator[tuple[int, Any]]:
        self._at += 1
        while self._peek() != "]":
            yield self._value()
            if self._peek() == ",":
                self._at += 1
            elif self._peek() != "]":
                raise self._broken(self._line, "Expecting ',' or ']'")
        self._at += 1

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._window, self._at)
            self._move(space.end() if space else self._at)
            if self._at < len(self._window) or not self._widen():
                return self._window[self._at : self._at + 1]

    def _value(self) -> tuple[int, Any]:
        line = self._line
        while True:
            try:
                item, end = self._decoder.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                if not self._widen():
                    raise self._broken(line, error.msg) from None
            except (RecursionError, ValueError):
                raise self._broken(line, "Too deeply nested, or too long a number") from None
            else:
                self._move(end)
                return line, item

    def _move(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _widen(self) -> bool:
        rest = self._window[self._at :]
        more = self._file.read(max(1 << 16, len(rest)))
        self._window, self._at = rest + more, 0
        return bool(more)

    def _broken(self, line: int, why: str) -> InputError:
        return InputError(
            f"The item on line {line} of {self._name} isn't valid JSON ({why}). Mend or remove it."
        )
