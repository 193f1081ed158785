"""A conversation with the assistant in a terminal."""

import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from ...models.scope import call_scope
from ...nodes.assistant.thread import Thread, Turn, text_of
from ...schemas.errors import RhetographError
from ..chat_threads import Threads
from ..stopping import Stopped, stopping_on
from .console import err, plain

_BLOCK = '"""'
_WELCOME = f"Paste a text or a link. Put {_BLOCK} around several lines. /quit or Ctrl-D leaves."

Graph = CompiledStateGraph[Any, Any, Any, Any]


def converse(graph: Graph, threads: Threads, name: str) -> None:
    """Answer each message on standard input, until it ends. At a terminal, errors don't end it."""
    live = sys.stdin.isatty()
    turns, damaged = threads.read(name, lambda config: _turns(graph, config))
    err.print(plain(f"Thread {name}. {_WELCOME if live else ''}".strip(), "dim"))
    if damaged:
        damage = f"The end of this thread in {threads.path} is damaged."
        err.print(plain(f"{damage} It goes on from turn {len(turns)}.", "yellow"), soft_wrap=True)
    if live and turns:
        err.print(plain(f"> {text_of(turns[-1].question)}\n\n{turns[-1].answer}\n", "dim"))
    for message in _messages(live):
        threads.touch(name, message)
        try:
            _answer(graph, threads.config(name), message)
        except (RhetographError, Stopped) as error:
            if not live:
                raise KeyboardInterrupt if isinstance(error, Stopped) else error from None
            err.print(plain(f"Error: {error}" if str(error) else "Stopped.", "red"), soft_wrap=True)
        threads.prune(name)
    if any(entry.name == name for entry in threads.entries()):
        err.print(plain(f"To go on: rhetograph chat --thread {name}", "dim"))


def _turns(graph: Graph, config: RunnableConfig) -> tuple[Turn, ...]:
    return Thread.of(graph.get_state(config).values.get("messages", [])).turns


def _answer(graph: Graph, config: RunnableConfig, message: str) -> None:
    given, written = {"messages": [HumanMessage(message)]}, None
    with (
        err.status("thinking") as status,
        call_scope(progress=lambda text: status.update(plain(text))),
        _stopping_on_interrupt(lambda: status.update("stopping")),
    ):
        try:
            # One checkpoint a turn, which a turn that fails or is stopped gets too.
            for part, _ in graph.stream(given, config, stream_mode="messages", durability="exit"):
                if isinstance(part, AIMessage) and part.text:
                    # The status would be drawn over the answer's unfinished line.
                    status.stop()
                    gap = "\n\n" if written not in (None, part.id) else ""
                    print(gap + plain(part.text).plain, end="", flush=True)
                    written = part.id
        finally:
            if written:
                print("\n", flush=True)


@contextmanager
def _stopping_on_interrupt(acknowledge: Callable[[], None]) -> Generator[None]:
    """Ctrl-C stops the turn at its next step. A second one doesn't wait for that."""
    stop = threading.Event()

    def interrupt(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        acknowledge()

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with stopping_on(stop):
            yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _messages(live: bool) -> Iterator[str]:
    lines = _typed() if live else _piped()
    for line in lines:
        if line.count(_BLOCK) % 2:
            for more in lines:
                line += f"\n{more}"
                if _BLOCK in more:
                    break
        message = line.strip()
        if message in ("/quit", "/exit"):
            return
        if message.startswith(_BLOCK) and message.endswith(_BLOCK):
            message = message.removeprefix(_BLOCK).removesuffix(_BLOCK).strip()
        if message:
            yield message


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline

        # A paste of several paragraphs then arrives as one message.
        readline.parse_and_bind("set enable-bracketed-paste on")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> ").encode(errors="replace").decode()
    err.print()


def _piped() -> Iterator[str]:
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
