"""Prompts: the templates in `prompts/`, filled in."""

from pathlib import Path
from typing import Any, cast

from jinja2 import Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from ...models.fence import fenced

_templates = Environment(
    loader=PrefixLoader(
        {p.parent.name: FileSystemLoader(p) for p in Path(__file__).parents[1].glob("*/prompts")}
    ),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
# Whatever a user wrote goes through this filter, and after everything that is fixed.
cast(dict[str, Any], _templates.filters)["data"] = fenced


def render(prompt: str, /, **variables: Any) -> str:
    """The text of `prompts/<prompt>.jinja`. Values are inserted as they are, never evaluated."""
    return _templates.get_template(f"{prompt}.jinja").render(variables).strip()
