"""Prompts: Jinja templates named `TASK/NAME`, from a task's folder or one that overrides it."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
)

from ...models.fence import fenced
from ...schemas.errors import InputError, unknown
from ...schemas.state.base import Json

PROMPTS_VARIABLE = "RHETOGRAPH_PROMPTS"

# One long example must not fill the window, or crowd out the others.
_LONGEST_EXAMPLE = 1500
_BUILT_IN = PrefixLoader(
    {
        path.parent.name: FileSystemLoader(path)
        for path in Path(__file__).parents[1].glob("*/prompts")
    }
)


def render(prompt: str, variables: Json, folders: tuple[Path, ...] = ()) -> str:
    """The prompt from the first of `folders` that has it, else ours. Values are never evaluated."""
    try:
        return _environment(folders).get_template(f"{prompt}.jinja").render(variables).strip()
    except TemplateNotFound as error:
        raise unknown("prompt", error.name, _environment(folders).list_templates()) from None
    except (TemplateError, UnicodeDecodeError) as error:
        raise InputError(f"The prompt {prompt}.jinja can't be filled in: {error}.") from None


def override_folders(given: str | os.PathLike[str] | None = None) -> tuple[Path, ...]:
    """The folders whose prompts replace ours: `given`, and then that of RHETOGRAPH_PROMPTS."""
    named = (given, os.environ.get(PROMPTS_VARIABLE, "").strip())
    return tuple(Path(folder).expanduser().resolve() for folder in named if folder)


def overriding_files(folders: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each prompt file in `folders`, with its name. Editors' hidden files don't count."""
    found = [(p.relative_to(f).as_posix(), p) for f in folders for p in sorted(f.rglob("*.jinja"))]
    return [(name, path) for name, path in found if "/." not in f"/{name}"]


def check_overrides(folders: Sequence[Path], others: Iterable[Path]) -> None:
    """Refuse a file that is broken, or replaces no prompt of ours or of `others`."""
    if not folders:
        return
    known = _environment(tuple(others)).list_templates()
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder of prompts at {folder}. Check the path.")
    for name, path in overriding_files(folders):
        # A name that begins with an underscore is a part that other prompts include.
        if name not in known and not path.name.startswith("_"):
            raise InputError(f"{path} replaces no prompt. {unknown('prompt', name, known)}")
        try:
            _environment(()).from_string(path.read_text(encoding="utf-8-sig"))
        except TemplateSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.message}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"{path} can't be read: {error}. Save it as UTF-8.") from None


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_EXAMPLE else f"{text[:_LONGEST_EXAMPLE]} […]"


@lru_cache(maxsize=32)
def _environment(folders: tuple[Path, ...]) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([FileSystemLoader(folders, encoding="utf-8-sig"), _BUILT_IN]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A running server follows a prompt that is being worked on.
        auto_reload=bool(folders),
    )
    # Whatever a user wrote goes through `data`, and after everything that is fixed.
    cast(Json, environment.filters).update(data=_data, clipped=clipped)
    return environment


def _data(text: Any, tag: str) -> str:
    # `str` makes an undefined variable raise its own error.
    return fenced(str(text), tag)
