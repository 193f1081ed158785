"""`rhetograph serve`: the web page."""

import os
import re
import secrets
import socket
import webbrowser
from typing import Annotated

import typer

from ...schemas.errors import InputError
from ..terminal.console import err, out, plain
from .flags import (
    EngineFlag,
    EvidenceFlag,
    ModelFlag,
    SetFlag,
    StoreFlag,
    TaxonomyFlag,
    build_options,
)


def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8642,
    corrections: Annotated[
        str, typer.Option(metavar="NAME", help="Where the page keeps your verdicts.")
    ] = "desk",
    browser: Annotated[bool, typer.Option("--open", help="Open it in a browser.")] = False,
    evidence: EvidenceFlag = None,
    engine: EngineFlag = None,
    model: ModelFlag = None,
    store: StoreFlag = None,
    taxonomy: TaxonomyFlag = None,
    settings: SetFlag = None,
) -> None:
    """Start a local web page for checking texts, files and links."""
    import uvicorn

    from ..web.app import create_app
    from ..web.desk import Desk
    from ..web.guard import is_loopback

    options = build_options(
        settings, model=model, store=store, taxonomy=taxonomy, evidence=evidence
    )
    name = options.pop("corrections", corrections)
    desk = Desk(name, options | ({"engine": engine} if engine else {}))
    token = os.environ.get("RHETOGRAPH_TOKEN") or None
    if token and not re.fullmatch(r"[A-Za-z0-9_.~-]{16,}", token):
        raise InputError("RHETOGRAPH_TOKEN needs 16 or more letters, digits, '-' or '_'.")
    if not is_loopback(host):
        token = token or secrets.token_urlsafe(24)
        err.print(plain("Anyone with this address can use the page. Traffic isn't encrypted."))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Choose another --port."
        ) from None
    shown = f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{listener.getsockname()[1]}/{f'?token={token}' if token else ''}"
    out.print(plain(f"Rhetograph is at {address}"), soft_wrap=True)
    err.print(plain("Ctrl-C stops it."))
    if browser:
        webbrowser.open(address)
    config = uvicorn.Config(
        create_app(desk, token), log_level="warning", ws="none", timeout_graceful_shutdown=1
    )
    uvicorn.Server(config).run([listener])
