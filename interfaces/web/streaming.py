"""Work on a thread whose events go to a client, and which stops when the client leaves."""

import asyncio
import logging
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

from ...models.backends.faults import redact
from ...schemas.errors import InputError, ModelError, RhetographError
from ...schemas.state.base import Json
from ..stopping import Stopped, stopping_on
from .history import NoSuchCheckError

Send = Callable[[Json], None]

# More at once would each be slower, and hold more memory.
_running = threading.Semaphore(2)


def failure(error: Exception) -> Json:
    """The message for the user, and the HTTP status that goes with it."""
    statuses = {NoSuchCheckError: 404, InputError: 400, ModelError: 502}
    status = next((code for kind, code in statuses.items() if isinstance(error, kind)), 500)
    if isinstance(error, RhetographError):
        return {"error": redact(str(error)), "status": status}
    logging.getLogger(__name__).error("A request failed.", exc_info=error)
    return {"error": "Something went wrong. The server's terminal shows what.", "status": status}


async def events(work: Callable[[Send], Json]) -> AsyncGenerator[Json]:
    """What `work` sends, and at last `check` or `error`."""
    loop, waiting, stop = asyncio.get_running_loop(), asyncio.Queue[Json](), threading.Event()

    def send(event: Json) -> None:
        if stop.is_set():
            raise Stopped
        loop.call_soon_threadsafe(waiting.put_nowait, event)

    def run() -> None:
        with suppress(Stopped), _running, stopping_on(stop):
            try:
                send({"check": work(send)})
            except Exception as error:
                send(failure(error))

    threading.Thread(target=run, daemon=True).start()
    try:
        while True:
            yield (event := await waiting.get())
            if event.keys() & {"check", "error"}:
                return
    finally:
        stop.set()
