"""CSV and TSV: the separator is found, and broken quoting is reported with its line."""

import csv
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import InputError
from .grid import SAMPLE, Line, find_header, has_name

_ONE_COLUMN = "\x1f"
# A table pasted from a chat keeps its Markdown fence.
_FENCE = re.compile(r"```\w*\s*")


class Dialect(NamedTuple):
    """How a file separates its cells."""

    separator: str
    spaced: bool = False


def find_dialect(path: Path, encoding: str, names: Collection[str]) -> Dialect:
    """The dialect under which the file's first lines look most like a table."""
    with path.open(encoding=encoding) as file:
        if declared := _declared(file.readline(20)):
            return Dialect(declared)
    order = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
    ranked: list[tuple[tuple[bool, float, int], Dialect]] = []
    for separator in order:
        sample = first_lines(path, encoding, Dialect(separator))
        if not sample:
            continue
        place, named = find_header(sample, names)
        header = sample[place].cells
        if len(header) == 1:
            continue
        spaced = all(cell.startswith(" ") for cell in header[1:])
        regular = sum(len(line.cells) == len(header) for line in sample[place:]) / len(
            sample[place:]
        )
        # Under a lone heading, commas in a sentence or a number are only prose.
        prose = spaced or re.search(r"\d,\d{3}|[.!?]$", separator.join(header))
        if not named and place and (prose or regular < 1):
            continue
        ranked.append(((named, round(regular, 1), len(header)), Dialect(separator, spaced)))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else Dialect(_ONE_COLUMN)


def is_tab_separated(path: Path, encoding: str, names: Collection[str]) -> bool:
    """Whether a text file is a spreadsheet saved as text, and not one item a line."""
    sample = first_lines(path, encoding, Dialect("\t"))
    return any(len(line.cells) > 1 and has_name(line, names) for line in sample[:5])


def first_lines(path: Path, encoding: str, dialect: Dialect) -> list[Line]:
    """The first records, as far as they can be read in `dialect`."""
    sample: list[Line] = []
    with suppress(InputError), closing(lines(path, encoding, dialect)) as found:
        for line in islice(found, SAMPLE):
            sample.append(line)
    return sample


def lines(path: Path, encoding: str, dialect: Dialect) -> Generator[Line, None, None]:
    """Every record that isn't wholly blank."""
    csv.field_size_limit(2**31 - 1)
    taken: list[str] = []
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        for text in file:
            taken.append(text)
            # Old DOS programs end a file with Ctrl-Z.
            yield text.removesuffix("\x1a")
        ended = True

    with path.open(encoding=encoding, newline="") as file:
        reader = csv.reader(
            source(), delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True
        )
        while True:
            number = reader.line_num + 1
            taken.clear()
            try:
                cells = next(reader, None)
            except csv.Error:
                if ended or len(taken) > 1:
                    raise _unclosed(path, number) from None
                # Some programs put a backslash before a quote, in place of a second quote.
                line = taken[0].rstrip("\r\n").replace('\\"', '""')
                cells = _split_literally(line, dialect.separator)
            if cells is None:
                return
            if _swallows_rows(taken, len(cells), dialect.separator):
                raise _unclosed(path, number)
            framing = _FENCE.fullmatch(taken[0]) or (number == 1 and _declared(taken[0]))
            if any(cell.strip() for cell in cells) and not framing:
                yield Line(number, cells)


def _declared(line: str) -> str | None:
    found = re.fullmatch(r'"?sep=([,;\t|])"?\s*', line, re.IGNORECASE)
    return found[1] if found else None


def _unclosed(path: Path, line: int) -> InputError:
    return InputError(
        f"A quote in the row on line {line} of {path.name} isn't closed, and would swallow the "
        'rows after it. Close it, and write a quote inside a quoted cell twice (""), not after a '
        "backslash."
    )


def _split_literally(line: str, separator: str) -> list[str]:
    """A line with a cell such as `"Never" is a long time`, whose quotes are part of its text."""
    end = re.escape(separator)
    cells = re.findall(rf'"((?:[^"]|"")*+)" *{end}|([^{end}]*){end}', line + separator)
    return [plain or quoted.replace('""', '"') for quoted, plain in cells]


def _swallows_rows(taken: list[str], width: int, separator: str) -> bool:
    """Whether a stray quote was closed by another, rows later, which is valid CSV by accident."""
    if len(taken) < 2 or width < 2:
        return False
    rest = [line for line in taken[1:] if line.strip()]
    if separator == "\t":
        return all(line.count("\t") == width - 1 for line in (taken[0], *rest))
    # Each line of the "cell" starts with the next id, and has a row's separators.
    key = re.match(rf"([\w-]*?)(\d{{1,30}}){re.escape(separator)}", taken[0])
    return bool(key) and all(
        line.count(separator) >= width - 1
        and re.match(rf"{key[1]}0*{number}{re.escape(separator)}(?!\d+ )", line)
        for number, line in enumerate(rest, int(key[2]) + 1)
    )
