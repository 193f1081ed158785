"""The terminal. Results go to stdout and progress to stderr, and users' text stays text."""

import json
import re
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters, which can drive a terminal, and the marks that reorder text on screen.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUIET_SECONDS = 10

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def plain(text: object, style: str = "") -> Text:
    """`text` for Rich, with no markup in force and its control characters spelled out."""
    spelled = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))
    return Text(spelled, style)


def print_warnings(warnings: Iterable[str]) -> None:
    """The caveats, on stderr."""
    for warning in warnings:
        err.print(plain(warning, "yellow"), soft_wrap=True)


def named_rows(style: str) -> Table:
    """A table without lines, for names in `style` and their values, which wrap."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style=style, no_wrap=True)
    table.add_column(overflow="fold")
    return table


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii="utf" not in sys.stdout.encoding.lower(), indent=2)
    print(inert_json(text))


def inert_json(text: str) -> str:
    """The same JSON, with what could drive a terminal written as escapes."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@contextmanager
def showing_progress() -> Generator[None]:
    """Show what the graphs beneath are doing: live on a terminal, else a line now and then."""
    from ...models.scope import call_scope

    if err.is_terminal:
        with (
            err.status("starting") as status,
            call_scope(progress=lambda t: status.update(plain(t))),
        ):
            yield
        return
    started = last = time.monotonic()

    def log(text: str) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            err.print(plain(f"After {last - started:.0f} s: {text}"))

    with call_scope(progress=log):
        yield
