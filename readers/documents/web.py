"""A URL fetched within limits on time, size and redirects."""

import re
import socket
import threading
import time
import zlib
from concurrent.futures import Future
from pathlib import PurePosixPath

import httpx

from ...schemas.check import MAX_DOCUMENT_CHARACTERS
from ...schemas.errors import InputError
from .addresses import is_public, resolve
from .reading import MAX_BYTES, Document, read_bytes, too_large

MAX_SECONDS = 30.0
MAX_REDIRECTS = 5

_CONNECT_SECONDS = 8.0
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Rhetograph)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_NOT_DOCUMENTS = ("image/", "audio/", "video/", "font/")


def is_url(value: str) -> bool:
    """Whether the whole of `value` is one web address."""
    return re.fullmatch(r"https?://\S+", value.strip(), re.IGNORECASE) is not None


def read_url(
    url: str,
    *,
    allow_private: bool = False,
    limit: int = MAX_DOCUMENT_CHARACTERS,
    encoding: str | None = None,
) -> Document:
    """The document at an http or https address. Any failure is an `InputError`.

    Private and loopback addresses are refused, at every redirect too, unless `allow_private` is
    set, which is only for a URL that the machine's own user typed.
    """
    if not is_url(url):
        raise InputError("Only a URL that starts with http:// or https:// can be fetched.")
    try:
        address = httpx.URL(url.strip())
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"The URL isn't valid: {error}") from None
    name = _shown(address)
    download: Future[tuple[bytes, httpx.Response]] = Future()

    def work() -> None:
        try:
            download.set_result(_follow(client, address, name, allow_private))
        except Exception as error:
            download.set_exception(error)

    # httpx limits each read, not their sum, and name look-ups not at all: hence the thread.
    with open_client(direct=not allow_private) as client:
        threading.Thread(target=work, daemon=True).start()
        try:
            data, response = download.result(MAX_SECONDS)
        except (TimeoutError, httpx.TimeoutException):
            raise InputError(
                f"{name} didn't answer in time (the limit is {MAX_SECONDS:g} seconds). Try "
                "again, or save the page and check the file."
            ) from None
        except socket.gaierror:
            raise InputError(f"The host of {name} wasn't found. Check the URL.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
            raise InputError(f"{name} couldn't be fetched: {error}") from error
    kind = _media_type(response)
    if kind in ("", "text/plain", "application/octet-stream"):
        kind = PurePosixPath(response.url.path).suffix.lower()
    charset = response.charset_encoding
    return read_bytes(data, name, media_type=kind, charset=charset, encoding=encoding, limit=limit)


def open_client(direct: bool) -> httpx.Client:
    """A client that keeps no connection open. A `direct` one ignores the environment's proxy."""
    return httpx.Client(
        verify=httpx.create_ssl_context(),
        trust_env=not direct,
        timeout=httpx.Timeout(MAX_SECONDS, connect=_CONNECT_SECONDS),
        limits=httpx.Limits(max_keepalive_connections=0),
    )


def _follow(
    client: httpx.Client, url: httpx.URL, name: str, allow_private: bool
) -> tuple[bytes, httpx.Response]:
    deadline = time.monotonic() + MAX_SECONDS
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError(f"{name} leads to something that isn't an http or https address.")
        if allow_private:
            response = client.send(client.build_request("GET", url, headers=_HEADERS), stream=True)
        else:
            response = _send_to_public(client, url)
        try:
            if not response.has_redirect_location:
                return _body(response, name, deadline), response
            url = url.join(response.headers["location"])
        finally:
            response.close()
    raise InputError(f"{name} redirects more than {MAX_REDIRECTS} times, which is the limit.")


def _send_to_public(client: httpx.Client, url: httpx.URL) -> httpx.Response:
    """Connect to the very address that was checked: a second look-up could give another."""
    host = url.raw_host.decode("ascii")
    addresses = resolve(host, url.port or (443 if url.scheme == "https" else 80))
    if not all(map(is_public, addresses)):
        raise InputError(
            f"{_shown(url)} is at a private or loopback address, which is refused. Pass the "
            "text itself instead."
        )
    failure: Exception = socket.gaierror()
    for address in addresses:
        request = httpx.Request(
            "GET",
            url.copy_with(host=address),
            headers={**_HEADERS, "Host": url.netloc.decode("ascii")},
            extensions={"sni_hostname": host, "timeout": client.timeout.as_dict()},
        )
        try:
            return client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failure = error
    raise failure


def _body(response: httpx.Response, name: str, deadline: float) -> bytes:
    if not response.is_success:
        raise InputError(
            f"{name} answered with HTTP {response.status_code}. Check the URL, or save the page "
            "in a browser and check the file."
        )
    if (kind := _media_type(response)).startswith(_NOT_DOCUMENTS):
        raise InputError(f"{name} is {kind}, not a document.")
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > MAX_BYTES:
        raise too_large(name)
    # Unpacked here, because httpx would unpack a chunk whole, however large it grows.
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packed else None
    data = bytearray()
    for chunk in response.iter_raw():
        data += b"" if unpacker else chunk
        # A gzip stream may hold several members, and end in padding.
        while unpacker and len(data) <= MAX_BYTES and chunk:
            if unpacker.eof:
                if not chunk.startswith(b"\x1f"):
                    break
                unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            data += unpacker.decompress(chunk, MAX_BYTES + 1)
            chunk = unpacker.unused_data
        if max(len(data), response.num_bytes_downloaded) > MAX_BYTES:
            raise too_large(name)
        if time.monotonic() > deadline:
            raise TimeoutError
    if unpacker and not unpacker.eof:
        raise InputError(f"{name} was cut off before its end. Try again.")
    return bytes(data)


def _media_type(response: httpx.Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def _shown(url: httpx.URL) -> str:
    """The URL without a user name and password, which must not reach a report or a log."""
    return str(url.copy_with(userinfo=b"", fragment=None))
