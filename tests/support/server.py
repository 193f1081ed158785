"""An OpenAI-compatible server on loopback, whose replies and faults a test scripts."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Seconds between its bytes.
    pause: float = 0


def completion(content, *, finish_reason="stop", logprobs=None, prompt_tokens=100, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": logprobs and {"content": logprobs},
    }
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
    usage["total_tokens"] = prompt_tokens + 10
    return Response(
        {"id": "1", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage}
    )


def fault(status, message="It went wrong.", *, code=None, headers=None):
    return Response({"error": {"message": message, "code": code}}, status, headers or {})


class FakeServer(ThreadingHTTPServer):
    """`respond(request_body)` gives a string or a `Response`. `requests` holds every body."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.models = None
        self.respond = lambda request: "ad_populum"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *responses):
        """Give these in turn, and the last one from then on."""
        waiting = list(responses)
        self.respond = lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        listed = self.server.models
        self._send(Response({"data": listed}) if listed else fault(404))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        response = self.server.respond(request)
        self._send(completion(response) if isinstance(response, str) else response)

    def _send(self, response):
        body = response.body
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for part in (
                [data[at : at + 1] for at in range(len(data))] if response.pause else [data]
            ):
                self.wfile.write(part)
                time.sleep(response.pause)

    def log_message(self, *arguments):
        pass
