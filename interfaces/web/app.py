"""The routes. `docs/desk.md` describes them."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool as in_thread
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...readers.documents.document import Document
from ...readers.documents.reading import read_bytes
from ...readers.documents.web import read_url
from ...retrieval.library.gathering import MAX_CHARACTERS, page_of
from ...retrieval.library.library import Library, library_names
from ...schemas.errors import InputError, RhetographError, unknown
from ...schemas.state.base import Json
from ..reports.check_page import check_page
from ..reports.check_table import check_csv
from . import history
from .desk import Desk
from .guard import Guard
from .requests import Address, CheckRequest, CorrectionRequest, body_of, bytes_of
from .streaming import events, failure

_MEDIA = {"html": "text/html", "json": "application/json", "csv": "text/csv"}


def create_app(desk: Desk, token: str | None = None) -> Starlette:
    def download(request: Request) -> Response:
        check, kind = history.kept(request.path_params["id"]), request.path_params["format"]
        if kind not in _MEDIA:
            raise unknown("format", kind, _MEDIA)
        result = desk.result(check)
        made = {
            "html": lambda: check_page(result, Document(result.text, check.source, check.title)),
            "json": lambda: json.dumps(result.model_dump(mode="json"), indent=2),
            "csv": lambda: check_csv(result),
        }
        saved_as = {"Content-Disposition": f'attachment; filename="check-{check.id[:8]}.{kind}"'}
        return Response(made[kind](), media_type=_MEDIA[kind], headers=saved_as)

    async def check(request: Request) -> Response | Json:
        asked = await body_of(request, CheckRequest)
        sent = events(lambda send: desk.check(asked, send))

        async def lines() -> AsyncIterator[str]:
            async with aclosing(sent):
                async for event in sent:
                    yield json.dumps(event) + "\n"

        if "application/x-ndjson" in request.headers.get("accept", ""):
            return StreamingResponse(lines(), media_type="application/x-ndjson")
        last: Json = {}
        async with aclosing(sent):
            async for last in sent:  # noqa: B007
                if await request.is_disconnected():
                    raise ClientDisconnect
        return last.get("check") or _json({"error": last["error"]}, last["status"])

    async def correct(request: Request) -> Json:
        fields = dict(await body_of(request, CorrectionRequest))
        made = await in_thread(desk.corrections.add, taxonomy=desk.taxonomy, **fields)
        return made.model_dump()

    def by_id(act: Callable[[str], object]) -> Callable[[Request], object]:
        return lambda request: act(request.path_params["id"])

    api: dict[str, Callable[[Request], Any]] = {
        "GET /options": lambda _: desk.options(),
        "POST /documents": _document,
        "POST /checks": check,
        "GET /checks": lambda _: history.listing(),
        "GET /checks/{id}": by_id(lambda id: desk.shown(history.kept(id))),
        "GET /checks/{id}/{format}": download,
        "DELETE /checks/{id}": by_id(history.delete),
        "GET /corrections": lambda _: [each.model_dump() for each in desk.all_corrections()],
        "POST /corrections": correct,
        "DELETE /corrections/{id}": by_id(lambda id: desk.corrections.remove(id)[0].model_dump()),
        "GET /libraries": lambda _: [_summary(name) for name in library_names()],
        "DELETE /libraries/{id}": by_id(lambda name: Library(name).delete()),
        "POST /libraries/{id}/documents": _add_document,
        "DELETE /libraries/{id}/documents": _remove_document,
    }
    routes = [
        Route(f"/api{key.split()[1]}", _endpoint(act), methods=[key.split()[0]])
        for key, act in api.items()
    ]
    page = Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    # The page and the reports look alike.
    style = Path(__file__).parents[1] / "reports" / "templates" / "check.css"
    routes.append(Route("/report.css", lambda _: FileResponse(style)))
    return Starlette(routes=[*routes, page], middleware=[Middleware(Guard, token)])


def _endpoint(act: Callable[[Request], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await in_thread(act, request)
            answer = await answer if isinstance(answer, Awaitable) else answer
        except HTTPException as error:
            return _json({"error": error.detail}, error.status_code)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            told = failure(error)
            return _json({"error": told["error"]}, told["status"])
        return answer if isinstance(answer, Response) else _json({} if answer is None else answer)

    return endpoint


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


async def _uploaded(request: Request, **limit: Any) -> Document:
    if not (name := request.query_params.get("name", "").strip()[:300]):
        raise InputError("Give the file's name as ?name=, and its bytes as the body.")
    encoding = request.query_params.get("encoding")
    return await in_thread(read_bytes, await bytes_of(request), name, encoding=encoding, **limit)


async def _document(request: Request) -> Json:
    found = await _uploaded(request)
    return {
        key: getattr(found, key) for key in ("text", "source", "title", "warnings", "cue_times")
    }


async def _add_document(request: Request) -> Json:
    library = Library(request.path_params["id"])
    if "name" in request.query_params:
        document = await _uploaded(request, limit=MAX_CHARACTERS)
        name = Path(document.source).stem
    else:
        url = (await body_of(request, Address)).url
        document, name = await in_thread(read_url, url, limit=MAX_CHARACTERS), None
    await in_thread(library.add_pages, [page_of(document, document.source, name)])
    return {"source": document.source, "warnings": document.warnings}


def _remove_document(request: Request) -> Json:
    source = request.query_params.get("source", "")
    return {"removed": Library(request.path_params["id"]).remove(source)}


def _summary(name: str) -> Json:
    try:
        return Library(name).summary()
    except RhetographError as error:
        return {"name": name, "documents": [], "error": str(error)}
