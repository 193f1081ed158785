"""The bodies of the API's requests, read within limits."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...readers.conversations.reading import as_transcript
from ...readers.documents.document import Document
from ...readers.documents.reading import MAX_BYTES
from ...readers.documents.web import read_url
from ...schemas.check import CheckInput
from ...schemas.corrections import Kind
from ...schemas.errors import InputError, invalid
from ...schemas.options.encoder import Sensitivity

MAX_JSON_BYTES = 4_000_000

Body = TypeVar("Body", bound=BaseModel)
_Line = Annotated[str, Field(max_length=2000)]


class CheckRequest(CheckInput):
    model_config = ConfigDict(extra="forbid")

    source: _Line = "Pasted text"
    title: _Line | None = None
    warnings: list[_Line] = Field(default=[], max_length=20)
    sensitivity: Sensitivity = "medium"
    evidence: list[_Line] | None = Field(default=None, max_length=20)

    def document(self) -> Document:
        """Whoever can reach the page chose the URL, so private addresses are refused."""
        if self.url:
            return read_url(self.url)
        given = self.text or "", self.cue_times or ()
        text, times = given if self.cue_times else as_transcript(given[0]) or given
        return Document(text, self.source, self.title, tuple(self.warnings), None, tuple(times))


class CorrectionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    quote: str
    kind: Kind = "fallacy"
    label: _Line | None = None
    was: _Line | None = None
    topic: _Line | None = None
    note: str = ""


class Address(BaseModel):
    url: _Line


async def bytes_of(request: Request, limit: int = MAX_BYTES) -> bytes:
    too_large = HTTPException(413, f"That is larger than {limit // 10**6} MB, which is the limit.")
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise too_large
    return bytes(data)


async def body_of(request: Request, kind: type[Body]) -> Body:
    try:
        fields: Any = json.loads(await bytes_of(request, MAX_JSON_BYTES))
        return kind.model_validate(fields)
    except ValidationError as error:
        raise invalid("request", error) from None
    except (ValueError, RecursionError):
        raise InputError("The request isn't valid JSON.") from None
