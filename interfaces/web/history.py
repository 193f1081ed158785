"""Past checks: a JSON file each, which holds the result before any correction."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from ...schemas.check import CheckResult
from ...schemas.errors import InputError, StoreError
from ...schemas.home import data_folder
from ...schemas.saving import save
from ...schemas.state.base import Json


class NoSuchCheckError(InputError):
    pass


class KeptCheck(BaseModel):
    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid4().hex)
    created: str = Field(default_factory=lambda: datetime.now(UTC).isoformat())
    title: str
    source: str
    topic: str | None
    sensitivity: str
    evidence: list[str]
    cue_times: list[tuple[int, str]]
    # What the file's reader left out.
    warnings: list[str]
    result: CheckResult


def keep(check: KeptCheck) -> None:
    save(_path(check.id), json.dumps(check.model_dump(mode="json")))


def kept(id: str) -> KeptCheck:
    path = _existing(id)
    try:
        return KeptCheck.model_validate(json.loads(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise StoreError(
            f"{path} is damaged, or from a newer Rhetograph. Upgrade, or delete this check and "
            "run it again."
        ) from error


def delete(id: str) -> None:
    _existing(id).unlink(missing_ok=True)


def listing() -> list[Json]:
    """Newest first. A damaged one is listed with its error, so that it can be deleted."""
    found: list[Json] = []
    for path in data_folder("checks").glob("[0-9a-f]" * 32 + ".json"):
        try:
            found.append(kept(path.stem).model_dump(include={"id", "created", "title", "source"}))
        except NoSuchCheckError:
            continue
        except StoreError as error:
            found.append({"id": path.stem, "created": "", "title": "Damaged", "error": str(error)})
    return sorted(found, key=lambda each: each["created"], reverse=True)


def _path(id: str) -> Path:
    return data_folder("checks") / f"{id}.json"


def _existing(id: str) -> Path:
    if not (re.fullmatch(r"[0-9a-f]{32}", id) and _path(id).is_file()):
        raise NoSuchCheckError("There is no such check. It may have been deleted.")
    return _path(id)
