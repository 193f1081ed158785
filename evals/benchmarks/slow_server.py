"""An OpenAI-compatible server on loopback that takes a fixed time, and next to no CPU, a call."""

import asyncio
import json
import multiprocessing
import re
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import Any

_BODY = json.dumps(
    {
        "id": "benchmark",
        "object": "chat.completion",
        "created": 0,
        "model": "benchmark",
        "choices": [
            {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": '{"label": "ad_populum"}'},
            }
        ],
        "usage": {"prompt_tokens": 250, "completion_tokens": 8, "total_tokens": 258},
    }
).encode()
_REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
    len(_BODY),
    _BODY,
)


@contextmanager
def slow_server(delay: float) -> Generator[str]:
    """The base URL of a server, in a process of its own, that answers after `delay` seconds."""
    context = multiprocessing.get_context("spawn")
    ports = context.Queue()
    process = context.Process(target=_run, args=(delay, ports), daemon=True)
    process.start()
    try:
        yield f"http://127.0.0.1:{ports.get(timeout=60)}/v1"
    finally:
        process.kill()


def _run(delay: float, ports: Any) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = re.search(
                    rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")
                )
                await reader.readexactly(int(length[1]) if length else 0)
                await asyncio.sleep(delay)
                writer.write(_REPLY)
        writer.close()

    async def serve() -> None:
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(serve())
