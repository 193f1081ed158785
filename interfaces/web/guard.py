"""Who may use the page, and the headers that keep users' text from running in it."""

import secrets
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_COOKIE = "rhetograph_token"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With a `token`, every request needs it. Without, only a loopback `Host` is served."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        early = self._early_answer(Request(scope)) if scope["type"] == "http" else None
        await (early or self._app)(scope, receive, with_headers)

    def _early_answer(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name, colon, port = host.rpartition(":")
        # Another site's name can be made to lead here, and its pages would then count as ours.
        if not (self._token or is_loopback(name if colon and port.isdigit() else host)):
            return _refusal(403, "This server answers only to localhost.")
        foreign = origin is not None and origin not in (f"http://{host}", f"https://{host}")
        sent_by = request.headers.get("sec-fetch-site", "none")
        if foreign or (request.url.path != "/" and sent_by not in ("none", "same-origin")):
            return _refusal(403, "Requests from other sites are refused.")
        if not self._token:
            return None
        if request.url.path == "/" and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)
            response.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(_COOKIE)):
            return None
        return _refusal(401, "A token is needed. Open the address that the server printed.")

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), (self._token or "").encode())


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
